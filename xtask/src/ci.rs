//! `cargo xtask ci`: every check that needs only Rust and a C compiler.

use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Cheapest first. All use the default profile and members, so the workspace is compiled once.
const CHECKS: &[&str] = &[
    "fmt --all --check",
    "clippy --locked --all-targets -- --deny warnings",
    "doc --locked --no-deps",
    "package --locked --workspace --no-verify --allow-dirty",
    "test --locked",
    "run --locked --bin xtask -- fixtures --check",
    "run --locked --bin xtask -- figures --check",
];

pub fn run() -> Result<()> {
    let cargo = std::env::var_os("CARGO").unwrap_or("cargo".into());
    for check in CHECKS {
        eprintln!("$ cargo {check}");
        let mut command = Command::new(&cargo);
        command.args(check.split(' ')).current_dir(crate::root());
        command.env("RUSTDOCFLAGS", "--deny warnings");
        // Cargo describes xtask in these, and build scripts that watch them would run again.
        for (name, _) in std::env::vars_os() {
            let name = name.to_string_lossy();
            if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
                command.env_remove(&*name);
            }
        }
        let status = command.status().context("cannot start cargo")?;
        ensure!(status.success(), "`cargo {check}` failed");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::fs;

    use super::*;

    #[test]
    fn the_architecture_page_lists_the_real_dependencies() -> Result<()> {
        let page = fs::read_to_string(crate::root().join("docs/architecture.md"))?;
        let rows = page.lines().filter_map(|line| {
            let cells: Vec<_> = line.split('|').map(str::trim).collect();
            let [_, name, _, dependencies, _, _] = cells[..] else {
                return None;
            };
            Some((name.strip_prefix('`')?.strip_suffix('`')?, dependencies))
        });
        let listed: BTreeMap<_, _> = rows.collect();
        let crates = fs::read_dir(crate::root().join("crates"))?.flatten();
        let folders = crates.map(|entry| entry.path());
        for folder in folders.chain([crate::root().join("xtask")]) {
            let manifest: toml::Table = fs::read_to_string(folder.join("Cargo.toml"))?.parse()?;
            let name = manifest["package"]["name"].as_str().context("no name")?;
            let all = manifest["dependencies"].as_table().context("no table")?;
            let ours = all.keys().filter(|name| name.starts_with("surfseg"));
            let ours: Vec<_> = ours
                .map(|name| name.trim_start_matches("surfseg-"))
                .collect();
            assert_eq!(listed.get(name), Some(&&*ours.join(", ")), "{name}");
        }
        Ok(())
    }
}
