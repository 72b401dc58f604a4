# cmake -DPROGRAM=FILE -P SetRunPath.cmake: makes a program look for libraries in ../lib alone.
file(RPATH_SET FILE "${PROGRAM}" NEW_RPATH "$ORIGIN/../lib")
