# Every step that builds or checks is `.ci/run SCRIPT`, which does the same on a developer's machine.
name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  prebuild:
    strategy:
      fail-fast: false
      matrix:
        os: &platforms [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
        tbb: &tbb-versions ['2021.8', '2023.1']
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run 'release -- ${{ matrix.tbb }}'
      - uses: actions/upload-artifact@v4
        with:
          name: prebuild-${{ matrix.tbb }}-${{ matrix.os }}
          path: prebuilds
          if-no-files-found: error

  # One binary serves every Node version, so these jobs compile no addon.
  test:
    needs: prebuild
    strategy:
      fail-fast: false
      matrix:
        os: *platforms
        tbb: *tbb-versions
        node: [20, 22, 24, 26]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - uses: actions/download-artifact@v5
        with:
          name: prebuild-${{ matrix.tbb }}-${{ matrix.os }}
          path: prebuilds
      - run: .ci/run test:prebuild

  check:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, scripts: test:native test:sanitized }
          - { os: ubuntu-24.04-arm, scripts: test:native test:sanitized }
          - { os: ubuntu-24.04, scripts: test:portable test:models test:git }
          - { os: macos-15-intel, scripts: test:plain test:git }
          - { os: macos-15, scripts: test:plain test:git }
          - { os: ubuntu-24.04, scripts: lint lint:package }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run ${{ matrix.scripts }}

  release:
    needs: [test, check]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    env:
      PREBUILDS_ONLY: 1
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/download-artifact@v5
        with:
          pattern: prebuild-2023.1-*
          path: prebuilds
          merge-multiple: true
      # This packs all four prebuilds, and checks the tarball.
      - run: .ci/run lint:package
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: build/packed/*/*.tgz
          if-no-files-found: error
