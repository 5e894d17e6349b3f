# Builds the four packages. This workflow is checked with actionlint, and has never been run.
name: Packages

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    name: The .deb and the headless archive
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: ./dev package
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          if-no-files-found: error
          path: |
            build-package/*.deb
            build-package/*-headless.tar.gz

  ports:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: site
            command: web build
            files: |
              build-web/site
              build-web/warpline-source.tar
          - name: windows
            command: windows
            files: |
              build-windows/*-setup.exe
              build-windows/*.zip
              build-windows/warpline-source.tar
    env:
      WARPLINE_PORTS_CACHE: /opt/warpline-ports
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends bzip2 ca-certificates git zstd
      - uses: actions/checkout@v4
      # The checkout belongs to another user than the container's.
      - run: git config --global --add safe.directory "$PWD"
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: /opt/warpline-ports
          key: ${{ matrix.name }}-${{ hashFiles('platform/cross/**', 'platform/*/build.sh', 'platform/*/toolchain.cmake') }}
      - run: ./dev ${{ matrix.command }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          if-no-files-found: error
          path: ${{ matrix.files }}
