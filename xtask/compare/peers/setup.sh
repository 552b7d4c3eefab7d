#!/usr/bin/env bash
# Installs the peers and compiles their drivers. Safe to run again: it only does what is missing.
#
#   PEERS_HOME    where everything goes (default ~/.cache/surfseg-peers)
#   PEERS_SOURCE  where CGAL and PCL come from: "conda" (CGAL 6, PCL 1.15; the default when
#                 micromamba is on PATH) or "debian" (CGAL 5.5 and PCL 1.13 on Debian 12)
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
home=${PEERS_HOME:-$HOME/.cache/surfseg-peers}
mkdir -p "$home/bin"
home=$(cd "$home" && pwd)
venv=$home/venv
if command -v micromamba >/dev/null; then origin=conda; else origin=debian; fi
origin=${PEERS_SOURCE:-$origin}

apt_install() {
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" -o DPkg::Lock::Timeout=600 install -y --no-install-recommends "${missing[@]}"
}

# compile NAME FLAGS...: rebuilds when the sources, the flags or the processor have changed.
compile() {
  local name=$1 stamp
  shift
  local source=$here/drivers/$name.cpp binary=$home/bin/$name
  local flags=(-std=c++17 -O3 -DNDEBUG -march=native "$@")
  stamp=$({
    cat "$source" "$here/drivers/job.h"
    echo "${flags[*]}"
    g++ -march=native -Q --help=target
  } | sha256sum)
  [[ -x $binary && $(cat "$binary.stamp" 2>/dev/null) == "$stamp" ]] && return 0
  echo "compiling $name"
  g++ "$source" -o "$binary.new" "${flags[@]}"
  mv "$binary.new" "$binary"
  echo "$stamp" >"$binary.stamp"
}

# Open3D loads graphics and USB libraries even when it draws nothing.
apt_install g++ libtbb-dev python3-venv \
  libegl1 libgl1 libglib2.0-0 libgomp1 libidn2-0 libopengl0 libusb-1.0-0 libx11-6

[[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
"$venv/bin/pip" install -q --disable-pip-version-check -r "$here/requirements.txt"

case $origin in
conda)
  prefix=$home/conda
  [[ -d $prefix/include/CGAL ]] || micromamba create -qy -p "$prefix" -c conda-forge cgal-cpp=6.2
  # The driver needs neither VTK nor Qt, which are most of what PCL depends on.
  [[ -d $prefix/include/pcl-1.15 ]] ||
    micromamba install -qy -p "$prefix" -c conda-forge --no-deps pcl=1.15.1 flann nanoflann lz4-c
  common=(-isystem "$prefix/include" -isystem "$prefix/include/eigen3"
    -L "$prefix/lib" "-Wl,-rpath,$prefix/lib")
  ;;
debian)
  prefix=/usr
  apt_install libcgal-dev libeigen3-dev libpcl-dev
  common=(-isystem /usr/include/eigen3)
  ;;
*)
  echo "PEERS_SOURCE must be conda or debian" >&2
  exit 2
  ;;
esac

for driver in cgal_mesh cgal_points; do
  compile "$driver" "${common[@]}" -DCGAL_EIGEN3_ENABLED -DCGAL_LINKED_WITH_TBB \
    -ltbb -ltbbmalloc -lmpfr -lgmp
done

pcl_headers=("$prefix"/include/pcl-*)
compile pcl_points "${common[@]}" -isystem "${pcl_headers[-1]}" -fopenmp -lpcl_common -l:liblz4.so.1

echo "the peers are installed in $home"
