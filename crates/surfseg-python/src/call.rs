//! Long calls: without the GIL, open to Ctrl-C, and with errors as exceptions.

use std::cell::OnceCell;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use surfseg::Step;

pyo3::create_exception!(
    surfseg,
    Error,
    PyValueError,
    "Bad input or a bad option, with the command line's message."
);

/// How often Python may handle signals: at once, to a person.
const POLL: Duration = Duration::from_millis(50);

thread_local! {
    /// Whether the caller of the work on this thread has stopped waiting.
    static ABANDONED: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

/// Runs `work` on `threads` threads, or one per core if that is zero.
///
/// If a signal handler raises, so does this, and the work ends with the step that it is in. Each
/// call has its own pool, because a shared one would be dead in a forked process.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce() -> surfseg::Result<T> + Send + 'static,
) -> PyResult<T> {
    // Without a handler, rayon would answer a panic by aborting the interpreter.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .panic_handler(drop)
        .build();
    let pool = pool
        .map_err(|error| PyRuntimeError::new_err(format!("cannot start the threads: {error}")))?;
    let abandoned = Arc::new(AtomicBool::new(false));
    let (sender, receiver) = channel();
    let flag = abandoned.clone();
    pool.spawn(move || {
        ABANDONED.with(|cell| drop(cell.set(flag)));
        // The caller may have gone.
        let _ = sender.send(work());
    });
    py.detach(move || {
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(outcome) => return outcome.map_err(exception),
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                    .inspect_err(|_| abandoned.store(true, Relaxed))?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err(
                        "surfseg failed inside; please report this",
                    ));
                }
            }
        }
    })
}

/// The observer of every pipeline, which stops the work of an interrupted call.
pub fn observer(_: Step) -> ControlFlow<()> {
    let abandoned = ABANDONED.with(|cell| cell.get().is_some_and(|flag| flag.load(Relaxed)));
    if abandoned {
        ControlFlow::Break(())
    } else {
        ControlFlow::Continue(())
    }
}

/// What the system refused becomes the usual `OSError`, and all else an [`Error`].
pub fn exception(error: surfseg::Error) -> PyErr {
    match &error {
        surfseg::Error::File(surfseg::FileError::System { cause, .. }) => {
            std::io::Error::new(cause.kind(), error.to_string()).into()
        }
        _ => Error::new_err(error.to_string()),
    }
}
