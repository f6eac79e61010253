#!/usr/bin/env bash
# Builds with AddressSanitizer and UBSan, and runs the kernels' tests on every instruction set.
# Needs gcc on Linux, and a `python` with the test extra that is not an editable install.
set -euo pipefail
cd "$(dirname "$0")/.."

build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
python -m pip install -q --no-deps --target "$build" . \
  -Csetup-args=-Db_sanitize=address,undefined -Csetup-args=-Db_lundef=false \
  -Csetup-args=-Dc_args='-g1 -fno-sanitize-recover=all -fno-var-tracking'

# Python itself is not instrumented, and keeps memory until it exits.
export PYTHONPATH=$build PYTHONMALLOC=malloc ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1
export LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so.6)"
python -c 'import mmdcore, sys; assert mmdcore.__file__.startswith(sys.argv[1])' "$build"
python -m pytest -q -p no:cacheprovider --capture=sys \
  tests/kernels tests/c_interface/test_calls.py tests/pathways/test_guarded.py \
  tests/pathways/test_two_stage.py "$@"
