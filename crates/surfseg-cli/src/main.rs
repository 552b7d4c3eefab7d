//! The `surfseg` binary.

use std::process::ExitCode;

fn main() -> ExitCode {
    surfseg_cli::run(std::env::args_os()).into()
}
