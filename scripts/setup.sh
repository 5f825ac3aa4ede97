# shellcheck shell=sh
# Functions that scripts/run, scripts/test and .ci/run share. The caller sets `root` to the top of the source tree.
: "${root:?}"
jobs=$(getconf _NPROCESSORS_ONLN)

have() {
    command -v "$1" >/dev/null 2>&1
}

# Whether what a Debian package provides is here, however it was installed.
is_present() {
    case $1 in
    g++) have cc && [ "$(cc -print-file-name=libsupc++.a)" != libsupc++.a ] ;;
    libjansson-dev) pkg-config --exists jansson ;;
    libxxhash-dev) pkg-config --exists libxxhash ;;
    libclang-rt-14-dev) ls "$(clang-14 -print-runtime-dir)"/libclang_rt.fuzzer* ;;
    check) pkg-config --exists check ;;
    python3-venv) "$(find_python)" -c "import ensurepip" ;;
    python3-*) "$(find_python)" -c "import ${1#python3-}" ;;
    ninja-build) have ninja ;;
    neovim) have nvim ;;
    chromium-driver) have chromedriver ;;
    node-typescript) have tsc ;;
    *) have "$1" ;;
    esac >/dev/null 2>&1
}

# The system's own Python is the one that sees the system's packages.
find_python() {
    if [ -x /usr/bin/python3 ]; then echo /usr/bin/python3; else echo python3; fi
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need PACKAGE...
need() {
    missing=
    for package; do
        is_present "$package" || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    if ! have apt-get; then
        echo "Install these first (they are Debian's names):$missing" >&2
        exit 2
    fi
    echo "Installing$missing" >&2
    as_root apt-get -qq update >&2
    # shellcheck disable=SC2086 # one word for each package
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $missing >&2
}

need_build_tools() {
    need g++ make autoconf automake pkg-config flex bison libjansson-dev libxxhash-dev
}

need_test_tools() {
    need_build_tools
    need check python3 python3-jsonschema python3-pytest
    need git cmake pre-commit zsh
    need neovim chromium chromium-driver python3-selenium
    need ninja-build z3
    need_cuobjdump
}

# Some CUDA toolkits come without it, and Debian's main archive has none. Without it the tests of binaries are skipped.
need_cuobjdump() {
    tools=${XDG_CACHE_HOME:-$HOME/.cache}/ptxlint-test-tools
    PATH=$PATH:$tools/bin
    if have nvcc && ! have cuobjdump && have micromamba; then
        echo "Installing cuda-cuobjdump" >&2
        micromamba create --quiet --yes --no-deps --prefix "$tools" --channel conda-forge cuda-cuobjdump >&2 || true
    fi
    have cuobjdump || echo "There is no cuobjdump, so the tests of binaries will be skipped." >&2
}

# need_environment NAME PACKAGE...: from conda-forge, in build-env/NAME. Without it, the tests that use it are skipped.
need_environment() {
    environment=$root/build-env/$1
    shift
    [ "$(cat "$environment/packages" 2>/dev/null)" != "$*" ] || return 0
    have micromamba || { echo "Without micromamba, the tests that need these are skipped: $*" >&2 && return; }
    echo "Installing $* in $environment" >&2
    rm -rf "$environment"
    if micromamba create -q -y -p "$environment" --override-channels -c conda-forge "$@" >&2; then
        echo "$*" >"$environment/packages"
    else
        echo "That failed, so the tests that need them are skipped." >&2
    fi
}

need_test_environments() {
    need_environment kernels python=3.12 pytest pytest-xdist triton numba-cuda cupy-core cuda-nvrtc cuda-nvcc-impl
    need_environment editor code-server
    [ ! -f "$root/build-env/editor/packages" ] || quietly env PATH="$root/build-env/editor/bin:$PATH" "$root/scripts/vsix"
}

# quietly COMMAND...: shows the output only if the command fails.
quietly() {
    output=$("$@" 2>&1) && return
    printf '%s\n' "$output" >&2
    exit 2
}

# configure_in FOLDER [OPTION]...: the folder is one level down, since make cannot take a source path with spaces.
configure_in() {
    folder=$1
    shift
    echo "Configuring $folder" >&2
    [ -x "$root/configure" ] || (cd "$root" && quietly autoreconf --install)
    mkdir -p "$folder"
    (cd "$folder" && quietly ../configure PYTHON="$(find_python)" "$@")
}

# build_in FOLDER [CONFIGURE-OPTION]...
build_in() {
    [ -f "$1/Makefile" ] || configure_in "$@"
    make -s -j"$jobs" -C "$1" >&2 || exit 2
}

# check_in FOLDER: runs the tests, shows all but those that pass, and closes with the totals.
check_in() {
    # The folder may have been configured before the tools for the tests were installed.
    if grep -q -e '^CHECK_LIBS = *$' -e '^PYTHON = :$' "$1/Makefile"; then
        configure_in "$1"
    fi
    status=0
    make -s --output-sync -j"$jobs" -C "$1" check >"$1/check.out" 2>&1 || status=1
    [ "$status" = 0 ] || grep -sv -e "^PASS:" -e "^ok " "$1/test-suite.log" || true
    awk '/^PASS:/ { passed++; next }
         /^(FAIL|ERROR):/ { failed++ }
         /^SKIP:/ { skipped++ }
         !/^(# |====|Testsuite summary)/ { print }
         END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }' "$1/check.out"
    return "$status"
}
