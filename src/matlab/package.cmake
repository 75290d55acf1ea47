# Makes BUILD/packages/ndcl-toolbox-VERSION.tar.gz, a folder for addpath, and ndcl-VERSION.tar.gz for
# Octave's `pkg install`. Both carry libndcl.
set(stage ${BUILD}/packages/stage)
file(REMOVE_RECURSE ${stage})
execute_process(COMMAND ${CMAKE_COMMAND} --install ${BUILD} --component matlab --prefix ${stage} --strip
                OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
set(root ${stage}/ndcl)
file(RENAME ${stage}/${FOLDER} ${root})
cmake_path(GET LIBRARY FILENAME soname)
file(COPY_FILE ${LIBRARY} ${root}/engine/${soname})
file(COPY_FILE ${CMAKE_CURRENT_LIST_DIR}/../../LICENSE ${root}/COPYING)

function(pack name)
  execute_process(COMMAND ${CMAKE_COMMAND} -E tar czf ../${name}-${VERSION}.tar.gz ndcl
                  WORKING_DIRECTORY ${stage} COMMAND_ERROR_IS_FATAL ANY)
endfunction()
pack(ndcl-toolbox)

# Octave compiles the MEX file as it installs, so the package serves each of its versions.
file(RENAME ${root} ${stage}/inst)
file(MAKE_DIRECTORY ${root})
file(RENAME ${stage}/inst ${root}/inst)
file(RENAME ${root}/inst/mex ${root}/src)
file(RENAME ${root}/inst/COPYING ${root}/COPYING)
file(RENAME ${root}/inst/octave/gather.m ${root}/inst/gather.m)
file(GLOB built ${root}/inst/ndcl_mex.*)
file(REMOVE_RECURSE ${built} ${root}/inst/octave ${root}/inst/PKG_ADD ${root}/inst/ndclsetup.m)
file(WRITE ${root}/src/Makefile "ndcl_mex.mex:\n\t$(MKOCTFILE) --mex -R2018a -o ndcl_mex.mex *.c system/*/*.c\n")
string(TIMESTAMP today %Y-%m-%d)
file(
  WRITE ${root}/DESCRIPTION
  "Name: ndcl
Version: ${VERSION}
Date: ${today}
Author: The ndcl project
Maintainer: The ndcl project
Title: N-dimensional arrays and filters on any OpenCL device
Description: The array ndclArray, and ndcl's steps and file formats.
Categories: Imaging
Depends: octave (>= 7.1.0)
")
pack(ndcl)
file(REMOVE_RECURSE ${stage})
