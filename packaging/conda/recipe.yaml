# From the project's root:
#   packaging/libraries build/cross/manylinux manylinux headers nifticlib libcsv
#   rattler-build build --recipe packaging/conda --channel conda-forge --output-dir build/conda
package:
  name: ndcl
  version: 0.2.0

source:
  - path: ../..
  # What conda-forge has no package of.
  - path: ../../build/cross/manylinux/usr
    target_directory: carried
    use_gitignore: false
    filter:
      - include/csv.h
      - include/nifti*.h
      - include/znzlib.h
      - include/stb/*
      - lib/libcsv.a
      - lib/libnifti2.a
      - licenses/libcsv
      - licenses/libstb-dev
      - licenses/nifticlib

build:
  skip: not linux or not x86_64
  script:
    - >-
      cmake -B conda-build -G Ninja $CMAKE_ARGS
      -DCMAKE_CXX_FLAGS_RELEASE='${{ env.get("NDCL_OPTIMIZE", default="-O3") }} -DNDEBUG' -DNDCL_BUILD_TESTS=OFF -DNDCL_WITH_MPI=OFF
      -DNDCL_WITH_{CSV,GIF,HDF5,JPEG,NIFTI,PNG,TIFF,ZIP}=ON -DPython_EXECUTABLE=$PYTHON
      -DNDCL_{CSV,NIFTI}_INCLUDE_DIR=$PWD/carried/include -DNDCL_STB_INCLUDE_DIR=$PWD/carried/include/stb
      -DNDCL_CSV_LIBRARY=$PWD/carried/lib/libcsv.a -DNDCL_NIFTI_LIBRARY=$PWD/carried/lib/libnifti2.a
    - cmake --build conda-build --parallel $CPU_COUNT --target ndcl_products
    - cmake --install conda-build --strip
    # The Python package then has the library that the command and C++ programs have.
    - cp -rL conda-build/python/ndcl $SP_DIR

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - cmake
    - ninja
  host:
    - cereal
    - clhpp
    - cli11
    - eigen
    - fast_float
    - fmt
    - giflib
    - hdf5
    - isa-l
    - libdeflate
    - libjpeg-turbo
    - liblzf
    - liblzma-devel
    - libpng
    - libtiff
    - libzip
    - nanobind
    - nlohmann_json
    - ocl-icd
    - opencl-headers
    - pugixml
    - python
    - zlib
    - zstd
  run:
    - numpy >=2.1
    - python

tests:
  - script:
      - ndcl run data/phantom.mat smooth.nii.gz mean size=3
      - python -c "import ndcl; ndcl.save('smooth.h5', ndcl.mean(ndcl.load('data/phantom.mat'), size=3))"
      - ndcl compare smooth.h5 smooth.nii.gz
      - ndcl devices --test
    requirements:
      run:
        - pocl-cpu
    files:
      source:
        - data/phantom.mat

about:
  summary: Filters and MRI reconstruction for N-dimensional arrays, on any OpenCL device
  license: MIT
  license_file:
    - LICENSE
    - carried/licenses/
