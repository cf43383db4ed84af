# shellcheck shell=sh
# For the scripts that install gpuld from environment.yml, as a user with no root and no system compiler would. They work
# in a temporary folder, or in CONDA_WORK, which a later run reuses. The user `nobody` must be able to reach that.
command -v micromamba >/dev/null || {
  echo "${0##*/} needs micromamba on PATH. It is one program, from conda-forge." >&2
  exit 1
}
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(realpath -m "${CONDA_WORK:-$(mktemp -d)}")
[ -n "${CONDA_WORK:-}" ] || trap 'rm -rf "$work"' EXIT

as_user() {
  set -- env -u XDG_CACHE_HOME -C "$work/source" HOME="$work" PATH="$work/tools" MAMBA_ROOT_PREFIX="$work/mamba" \
    SKBUILD_BUILD_DIR="$work/objects" "$@"
  [ "$(id -u)" != 0 ] || set -- setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"
  "$@"
}

in_environment() {
  as_user micromamba run -n gpuld "$@"
}

# install_gpuld RELEASE, which is GCC's or `newest`.
install_gpuld() {
  rm -rf "$work/source"
  mkdir -p "$work/source" "$work/tools"
  tar -C "$checkout" -c --exclude-vcs --exclude='./build*' --exclude=./dist . | tar -C "$work/source" -x
  [ "$1" = newest ] || sed -i "s/- gcc>.*/- gcc=$1/" "$work/source/environment.yml"
  for tool in basename bash cat dirname env grep micromamba mkdir rm sed sh uname; do
    ln -sf "$(command -v $tool)" "$work/tools"
  done
  [ "$(id -u)" != 0 ] || { chown nobody "$work" && chown -R nobody "$work/source"; }
  if [ -d "$work/mamba/envs/gpuld" ]; then
    in_environment pip install -q .
  else
    as_user micromamba env create -q -y -f environment.yml
  fi
}

# Leaves it in $work/wheel. It compiles nothing that install_gpuld has compiled.
make_wheel() {
  rm -rf "$work/wheel"
  # shellcheck disable=SC2046 # one word for each requirement
  in_environment pip install -q $(grep -E '^(auditwheel|patchelf)=' "$checkout/requirements-dev.txt")
  in_environment sh -ec 'pip wheel -q --no-deps -w plain .
    auditwheel repair --plat manylinux_2_28_x86_64 --only-plat -w ../wheel plain/*.whl'
}
