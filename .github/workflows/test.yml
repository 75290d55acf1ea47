name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  ubuntu:
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    steps:
      - uses: actions/checkout@v4
      - run: ./dev demo
      - run: ./dev test --label-exclude large

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # The runners have no GPU that OpenCL can use.
      - run: >-
          brew install catch2 cereal cli11 eigen fast_float fmt giflib hdf5 isa-l jpeg-turbo libdeflate
          liblzf libpng libtiff libzip ninja nlohmann-json opencl-clhpp-headers opencl-icd-loader pocl
          pugixml xz zstd
      - uses: actions/checkout@v4
        with:
          repository: nothings/stb
          path: build/stb
      - run: python -m pip install -r tests/requirements.txt
      - run: >-
          cmake -B build -G Ninja -DCMAKE_FIND_FRAMEWORK=LAST -DNDCL_STB_INCLUDE_DIR="$PWD/build/stb"
          -DCMAKE_PREFIX_PATH="$(brew --prefix opencl-icd-loader);$(brew --prefix opencl-headers)"
          -DNDCL_PYTHON="$(command -v python)" -DPython_EXECUTABLE="$(command -v python)"
      - run: cmake --build build
      - run: build/bin/ndcl devices --test
      - run: ctest --test-dir build --output-on-failure -R '^(core|data|system)/|python/arrays'

  windows:
    runs-on: windows-2022
    defaults:
      run:
        shell: bash
    env:
      PYTHONUTF8: 1
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: >-
          vcpkg install --triplet x64-windows catch2 cereal cli11 eigen3 fast-float fmt giflib hdf5 isal
          libcsv libdeflate libjpeg-turbo liblzf liblzma libpng libzip nifticlib nlohmann-json opencl
          pugixml stb tiff zlib zstd
      - run: python -m pip install -r tests/requirements.txt intel-opencl-rt
      - name: Name the driver
        shell: python
        run: |
          import os, sys
          folder = os.path.join(sys.prefix, "Library", "bin")
          print(folder, file=open(os.environ["GITHUB_PATH"], "a"))
          print(f"NDCL_CPU_DRIVER={folder}\\intelocl64.dll", file=open(os.environ["GITHUB_ENV"], "a"))
      - run: >-
          cmake -B build --toolchain "$VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"
          -DNDCL_WITH_BINDINGS=OFF -DNDCL_PYTHON="$(command -v python)"
      - run: cmake --build build --config Release --parallel
      - run: build/bin/Release/ndcl devices --test
      - run: ctest --test-dir build -C Release --output-on-failure -R '^(core|data|system)/'
