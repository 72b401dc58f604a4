//! Holds the crate against the program `spirv-coopt`. That and `glslang` must be on `PATH`, as
//! tools/dev/test/crate has them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{fs, thread};

use spirv_coopt::{ErrorKind, Options, optimize, words_from_bytes};

const ATTENTION: &str = "../../bench/cubecl/kernels/attention.spv";

static STRIPS: LazyLock<PathBuf> = LazyLock::new(|| compile("examples/strips.comp"));

fn compile(source: &str) -> PathBuf {
    let name = Path::new(source).with_extension("spv");
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name.file_name().unwrap());
    run("glslang", &format!("-g --target-env vulkan1.3 ../../{source} -o"), &file);
    file
}

fn run(program: &str, flags: &str, file: &Path) -> Vec<u8> {
    let output = Command::new(program).args(flags.split_whitespace()).arg(file).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn read(file: &Path) -> Vec<u32> {
    words_from_bytes(&fs::read(file).unwrap()).unwrap()
}

#[test]
fn gives_the_programs_bytes() {
    let (attention, strips, options) = (Path::new(ATTENTION), STRIPS.as_path(), Options::default);
    let gemm = compile("bench/pressure/unpadded_gemm.comp");
    let in_place = compile("tests/cases/keep_in_place.comp");
    let older = Path::new("../../bench/cubecl/kernels/attention_0_10.spv");
    let pad = || options().passes(["--coopt-pad"]);
    let cases = [
        (gemm.as_path(), "--coopt-pad", pad()),
        (gemm.as_path(), "--coopt-pad --shared-memory 9500", pad().shared_memory(9500)),
        (in_place.as_path(), "", options()),
        (
            in_place.as_path(),
            "--assume-bindings-distinct",
            options().assume_bindings_distinct(true),
        ),
        (older, "--target nvidia", options().target_for_driver(0x10DE, 1, "", 4)),
        (older, "--target nvk", options().target_for_driver(0x10DE, 1, "", 24)),
        (attention, "", options()),
        (attention, "--rewrite-limit 3", options().rewrite_limit(3)),
        (strips, "--spec 0=2 --target nvidia", options().spec(0, 2).target("nvidia")),
        (
            strips,
            "--spec 0=6 --target nvidia",
            options().spec(0, 6).target_for_device(0x10DE, 1, ""),
        ),
        (strips, "--spec kStrips=3", options().spec("kStrips", "0x3")),
        (strips, "--final-spec", options().final_spec(true)),
        (strips, "--final-spec --subgroup-size 1", options().final_spec(true).subgroup_size(1)),
        (strips, "--spec 0=5 --unroll-limit 0", options().spec(0, 5).unroll_limit(0)),
        (strips, "--coopt --strip-debug", options().passes(["--coopt", "--strip-debug"])),
    ];
    let mut seen = Vec::new();
    for (file, flags, options) in cases {
        let expected =
            words_from_bytes(&run("spirv-coopt", &format!("{flags} -o -"), file)).unwrap();
        let optimized = optimize(&read(file), &options).unwrap();
        assert!(optimized.words() == expected, "{flags}");
        assert_eq!(optimized.changed(), expected != read(file), "{flags}");
        assert!(!seen.contains(&expected), "{flags} must make a difference");
        seen.push(expected);
    }
}

#[test]
fn explains_and_counts() {
    let words = read(&STRIPS);
    let optimized = optimize(&words, &Options::default().spec(0, 2)).unwrap();
    let hoist = optimized.remarks().iter().find(|each| each.reason == "load-hoisted").unwrap();
    assert!(hoist.to_string().contains("strips.comp:20: applied: "), "{hoist}");
    let other = optimize(&read(Path::new(ATTENTION)), &Options::default()).unwrap();
    let reuse = other.remarks().iter().find(|each| each.reason == "load-reused").unwrap();
    assert_eq!(reuse.blocker, None);
    assert_eq!(reuse.related.as_ref().unwrap().opcode, "OpCooperativeMatrixLoadKHR");

    let (before, after) = (optimized.statistics().before, optimized.statistics().after);
    assert_eq!((before.words as usize, before.matrix_loads, before.loops), (words.len(), 2, 1));
    assert_eq!((after.multiply_adds, after.loop_matrix_loads, after.loops), (1, 1, 1));
}

#[test]
fn bad_input_names_its_cause() {
    let (words, options) = (read(&STRIPS), Options::default);
    for (cause, options) in [
        ("choose from generic, ", options().target("voodoo")),
        ("many", options().spec(0, "many")),
        ("no constant named \"kRows\"", options().spec("kRows", 1)),
        ("no subgroups of 24", options().subgroup_size(24)),
        ("--nonsense", options().passes(["--nonsense"])),
        ("null character", options().passes(["--coopt\0"])),
        ("vulkan9", options().target_env("vulkan9")),
    ] {
        let error = optimize(&words, &options).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadOptions, "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
    for length in 0..words.len() {
        let error = optimize(&words[..length], &options()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput, "{length}: {error}");
    }
    assert_eq!(words_from_bytes(b"\x03\x02\x23").unwrap_err().kind(), ErrorKind::InvalidInput);
}

#[test]
fn threads_share_options_and_hand_results_on() {
    let (words, options) = (read(Path::new(ATTENTION)), Options::default());
    thread::scope(|scope| {
        let other = scope.spawn(|| optimize(&words, &options).unwrap());
        assert!(optimize(&words, &options).unwrap() == other.join().unwrap());
    });
}
