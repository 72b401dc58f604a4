#include "src/platform/files.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <system_error>
#include <utility>

namespace coopt::platform {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxLinks = 40;

[[noreturn]] void ThrowErrno(int code = errno) {
  throw std::system_error(code, std::generic_category());
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {
    if (number < 0) ThrowErrno();
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }

  // Some file systems report a full disk only here.
  void Close() {
    if (close(std::exchange(number_, -1)) != 0) ThrowErrno();
  }

 private:
  int number_;
};

// After a failed read or write: returns if it is worth another try.
void AwaitRetry(int descriptor, short event) {
  if (errno == EINTR) return;
  if (errno != EAGAIN) ThrowErrno();
  pollfd request = {descriptor, event, 0};
  poll(&request, 1, -1);
}

std::string ReadAll(int descriptor) {
  std::string bytes;
  std::array<char, 1 << 16> chunk;
  while (const ssize_t count = read(descriptor, chunk.data(), chunk.size())) {
    if (count < 0) {
      AwaitRetry(descriptor, POLLIN);
      continue;
    }
    if (bytes.size() + count > kMaxInputBytes) ThrowErrno(EFBIG);
    bytes.append(chunk.data(), count);
  }
  return bytes;
}

void WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0) {
      AwaitRetry(descriptor, POLLOUT);
    } else {
      bytes.remove_prefix(count);
    }
  }
}

// N, if the path is /dev/fd/N under any name of that folder.
std::optional<int> OwnDescriptor(const fs::path& path) {
  const std::string name = path.filename();
  int number = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), number);
  if (error != std::errc() || end != name.data() + name.size()) return std::nullopt;
  std::error_code ignored;
  if (!fs::equivalent(path.parent_path(), "/dev/fd", ignored)) return std::nullopt;
  return number;
}

// Follows symbolic links, dangling ones too, but not those that stand for an open descriptor.
fs::path FollowLinks(fs::path path) {
  std::error_code ignored;
  for (int links = 0; !OwnDescriptor(path) && fs::is_symlink(path, ignored); ++links) {
    if (links == kMaxLinks) ThrowErrno(ELOOP);
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

void Replace(const fs::path& path, std::string_view bytes, const struct stat* old,
             Readers readers) {
  const mode_t allowed = readers == Readers::kOwner ? S_IRWXU : 0777;
  static std::atomic<unsigned> serial = 0;
  fs::path temporary;
  int number = -1;
  do {
    temporary = path.parent_path() /
                (".coopt-" + std::to_string(getpid()) + "-" + std::to_string(serial++) + ".tmp");
    number = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                  old ? 0600 : 0666 & allowed);
  } while (number < 0 && errno == EEXIST);
  Descriptor file(number);
  try {
    WriteAll(file.get(), bytes);
    if (old) {
      // Only root may give a file away, and some file systems have no modes: neither is a failure.
      [[maybe_unused]] const int owned = fchown(file.get(), old->st_uid, old->st_gid);
      fchmod(file.get(), old->st_mode & allowed);
      if (fsync(file.get()) != 0 && errno != EINVAL) ThrowErrno();
    }
    file.Close();
    fs::rename(temporary, path);
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

}  // namespace

std::string ReadStandardInput() { return ReadAll(STDIN_FILENO); }

std::string ReadPath(const fs::path& path) {
  return ReadAll(Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)).get());
}

void WriteStandardOutput(std::string_view bytes) { WriteAll(STDOUT_FILENO, bytes); }

void WritePath(const fs::path& name, std::string_view bytes, Readers readers) {
  const fs::path path = FollowLinks(name);
  if (const std::optional<int> descriptor = OwnDescriptor(path)) {
    WriteAll(*descriptor, bytes);
    return;
  }
  struct stat old = {};
  if (stat(path.c_str(), &old) != 0) {
    if (errno != ENOENT || path.filename().empty()) ThrowErrno();
    Replace(path, bytes, nullptr, readers);
  } else if (S_ISREG(old.st_mode)) {
    if (access(path.c_str(), W_OK) != 0) ThrowErrno();
    Replace(path, bytes, &old, readers);
  } else {
    Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    WriteAll(file.get(), bytes);
    file.Close();
  }
}

void MakePrivate(const fs::path& path) {
  std::error_code ignored;
  fs::permissions(path, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove,
                  ignored);
}

bool IsFileOfStandardOutput(const fs::path& path) {
  struct stat file = {};
  struct stat output = {};
  if (stat(path.c_str(), &file) != 0 || fstat(STDOUT_FILENO, &output) != 0) return false;
  return file.st_dev == output.st_dev && file.st_ino == output.st_ino;
}

fs::path FoldCase(const fs::path& path) { return path; }

std::FILE* OpenForAppending(const fs::path& path) { return std::fopen(path.c_str(), "ae"); }

std::string MakePrivateFolder(const std::string& prefix) {
  std::string path = fs::temp_directory_path() / (prefix + "XXXXXX");
  if (mkdtemp(path.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot create " + path + "; set TMPDIR");
  }
  return path;
}

std::shared_ptr<void> LockFolder(const fs::path& folder) {
  const int number = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (number < 0) return nullptr;
  while (flock(number, LOCK_EX) != 0 && errno == EINTR) continue;
  return std::make_shared<Descriptor>(number);
}

bool MatchesPattern(const std::string& name, const std::string& pattern) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

}  // namespace coopt::platform
