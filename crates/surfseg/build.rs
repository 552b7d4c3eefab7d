//! Hashes the code that computes results, so that the cache never serves those of other code.
//!
//! In a checkout, and so for `cargo install --path` and `--git`, the library's crates lie side by
//! side and their sources are hashed. A packaged crate holds only its own sources, but it pins the
//! others to its version, and a published version never changes.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

const SOURCES: [&str; 10] = [
    "src",
    "Cargo.lock",
    "../../Cargo.lock",
    "../surfseg-features/src",
    "../surfseg-io/src",
    "../surfseg-march/src",
    "../surfseg-mdl/src",
    "../surfseg-mesh/src",
    "../surfseg-relax/src",
    "../surfseg-shapes/src",
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut hasher = DefaultHasher::new();
    for name in ["CARGO_PKG_VERSION", "TARGET", "CARGO_ENCODED_RUSTFLAGS"] {
        env::var_os(name).hash(&mut hasher);
    }
    let compiler = Command::new(env::var("RUSTC")?).arg("--version").output()?;
    compiler.stdout.hash(&mut hasher);
    for source in SOURCES.map(Path::new).into_iter().filter(|s| s.exists()) {
        println!("cargo::rerun-if-changed={}", source.display());
        hash_tree(source, &mut hasher)?;
    }
    println!("cargo::rustc-env=SURFSEG_CODE={:016x}", hasher.finish());
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    path.hash(hasher);
    if !path.is_dir() {
        return fs::read(path).map(|bytes| bytes.hash(hasher));
    }
    let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    let mut children = entries.collect::<io::Result<Vec<_>>>()?;
    children.sort();
    (children.iter()).try_for_each(|child| hash_tree(child, hasher))
}
