//! `cargo xtask stage` and `cargo xtask cache`: the command line's, with the cache under `target/`.

use std::ffi::OsString;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Arguments {
    /// As for `surfseg stage`, and --no-cache to compute everything
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

pub fn run(Arguments { mut words }: Arguments) -> ExitCode {
    let chosen =
        |word: &OsString| word == "--no-cache" || word.as_encoded_bytes().starts_with(b"--cache");
    if !words.iter().any(chosen) {
        words.splice(0..0, ["--cache".into(), crate::cache().folder().into()]);
    }
    words.retain(|word| word != "--no-cache");
    surfseg_cli::run(["surfseg".into(), "stage".into()].into_iter().chain(words)).into()
}

pub fn manage_cache(action: &str) -> anyhow::Result<ExitCode> {
    let cache = crate::cache();
    std::fs::create_dir_all(cache.folder())?;
    let words = ["surfseg", "cache", action].map(OsString::from);
    Ok(surfseg_cli::run(words.into_iter().chain([cache.folder().into()])).into())
}
