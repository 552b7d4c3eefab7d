//! The `surfseg` command: arguments, progress and messages. The work is the `surfseg` crate's.
//!
//! The binary, the Python package and `cargo xtask stage` all call [`run`]. Linking this crate makes
//! mimalloc the global allocator.
//!
//! ```
//! assert_eq!(surfseg_cli::run(["surfseg", "info", "no-such-scan.ply"]), 1);
//! assert_eq!(surfseg_cli::run(["surfseg", "no-such-command"]), 2);
//! ```

mod arguments;
mod batch;
mod cache;
mod command;
mod info;
mod jobs;
mod print;
mod progress;

use std::ffi::OsString;
use std::num::NonZero;

use clap::Parser;

use arguments::Arguments;

/// Here, so that the binary, the Python package and xtask all have it. It reuses large blocks and
/// asks for huge pages, where the system's allocator spends a sixth of a run on page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const DONE: u8 = 0;
const FAILED: u8 = 1;
const WRONG_USAGE: u8 = 2;

/// Runs a command line, whose first word is the program's name, and returns its exit status: 0 if
/// done, 1 on bad input or failure, 2 on wrong usage.
pub fn run(words: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    let words: Vec<OsString> = words.into_iter().map(Into::into).collect();
    let arguments = match Arguments::try_parse_from(&words) {
        Ok(arguments) => arguments,
        Err(error) => {
            // A closed pipe leaves nobody to tell.
            let _ = error.print();
            return if error.use_stderr() {
                WRONG_USAGE
            } else {
                DONE
            };
        }
    };
    let threads = arguments
        .threads
        .map_or(0, |count| NonZero::get(count).into());
    let outcome = match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
        Ok(pool) => pool.install(|| command::run(arguments, print::command_line(&words))),
        Err(error) => {
            print::error(format!(
                "cannot start the threads: {error}; try a lower --threads"
            ));
            return FAILED;
        }
    };
    outcome.unwrap_or_else(|error| {
        print::error(&error);
        match error {
            surfseg::Error::Usage(_) => WRONG_USAGE,
            _ => FAILED,
        }
    })
}
