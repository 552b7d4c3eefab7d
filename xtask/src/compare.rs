//! Runs the comparisons with other tools, whose scripts are in `xtask/compare/`.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

#[derive(clap::Args)]
#[command(arg_required_else_help = true)]
pub struct Arguments {
    script: Script,
    /// Passed on, such as --only TEXT or --data FOLDER. `--only x --help` lists them.
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    options: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Script {
    /// Segmentation against the truth, beside the peers' recorded results.
    Quality,
    /// Curvature classes against the truth, beside libigl's recorded results.
    Curvature,
    /// Small awkward inputs.
    Inputs,
    /// Files from real exporters.
    Formats,
    /// Time and memory beside the installed peers.
    Speed,
    /// Installs the peers, with apt-get and pip.
    Install,
    /// Records the peers' segmentation quality anew.
    RecordPeers,
    /// Records libigl's curvature classes anew.
    RecordLibigl,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let script = arguments.script;
    let name = script.to_possible_value().context("unnamed script")?;
    let mut command = Command::new("bash");
    command.arg(crate::root().join("xtask/compare/run"));
    command.arg(name.get_name()).args(&arguments.options);
    let peers_only = matches!(
        script,
        Script::Install | Script::RecordPeers | Script::RecordLibigl
    );
    if !peers_only && env::var_os("SURFSEG").is_none() {
        command.env("SURFSEG", build()?);
    }
    let status = command.status().context("cannot start bash")?;
    ensure!(status.success(), "compare {} failed", name.get_name());
    Ok(())
}

/// Builds the release binary, and asks cargo where it went.
fn build() -> Result<PathBuf> {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--release", "--package", "surfseg-cli"])
        .arg("--message-format=json-render-diagnostics")
        .current_dir(crate::root())
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "surfseg did not build");
    serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<serde_json::Value>()
        .find_map(|message| Some(message.ok()?["executable"].as_str()?.into()))
        .context("cargo built no binary")
}
