//! Runs the jobs of one command line, and reports each.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use rayon::prelude::*;
use serde_json::json;
use surfseg::{Cache, Error, Finished, Goal, Options, Pipeline, ReadOptions, Result, SaveOptions};

use crate::jobs::Job;
use crate::print::{self, Facts};
use crate::progress::Progress;
use crate::{DONE, FAILED};

/// Smaller scans cannot keep the cores busy by themselves, so they run side by side. Larger ones run
/// one after another, so that memory is that of one.
const SMALL_BYTES: u64 = 2 << 20;

/// Small scans are reported in order, after each run of this many.
const RUN: usize = 256;

/// What is done to every input.
pub struct Batch {
    pub goal: Goal,
    pub options: Options,
    pub read: ReadOptions,
    pub save: SaveOptions,
    pub cache: Option<Cache>,
    pub json: bool,
}

struct Outcome {
    facts: Facts,
    remarks: Vec<String>,
}

impl Batch {
    /// Returns the exit status. Only wrong usage stops the other jobs.
    pub fn run(&self, jobs: &[Job]) -> Result<u8> {
        let progress = Progress::new(jobs.len());
        let is_small =
            |job: &Job| (job.input().metadata()).is_ok_and(|file| file.len() < SMALL_BYTES);
        let runs = jobs.chunk_by(|a, b| is_small(a) && is_small(b));
        let mut failures = 0;
        for run in runs.flat_map(|run| run.chunks(RUN)) {
            let attempts = run.par_iter().with_max_len(1);
            let outcomes: Vec<_> = attempts.map(|job| self.attempt(job, &progress)).collect();
            for (job, outcome) in run.iter().zip(outcomes) {
                match outcome {
                    Err(usage @ Error::Usage(_)) => return Err(usage),
                    Err(error) => {
                        failures += 1;
                        progress.suspend(|| self.report_failure(job, &error));
                    }
                    Ok(outcome) => progress.suspend(|| self.report(job, outcome)),
                }
            }
        }
        drop(progress);
        if failures > 0 && jobs.len() > 1 {
            print::error(format!("{failures} of {} inputs failed", jobs.len()));
        }
        Ok(if failures > 0 { FAILED } else { DONE })
    }

    /// A fault of ours on one scan must not cost the results of the others.
    fn attempt(&self, job: &Job, progress: &Progress) -> Result<Outcome> {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.work(job, progress)));
        progress.advance();
        outcome.unwrap_or_else(|_| {
            Err(Error::Unsuitable {
                input: job.input().display().to_string(),
                cause: "surfseg has a fault that this scan shows; please report it".to_owned(),
            })
        })
    }

    fn work(&self, job: &Job, progress: &Progress) -> Result<Outcome> {
        let start = Instant::now();
        let observer = progress.observer(job.input());
        let mut pipeline =
            Pipeline::open(&job.inputs, &self.read, self.options.clone())?.with_observer(observer);
        if let Some(cache) = &self.cache {
            pipeline = pipeline.with_cache(cache.clone());
        }
        let Finished {
            report,
            history,
            remarks,
        } = pipeline.finish(self.goal, &job.outputs, &self.save)?;

        let mut facts = print::facts_of(report.summary);
        if self.cache.is_some() {
            let reused = history.iter().filter(|done| done.reused);
            facts.insert(
                "reused".into(),
                reused.map(|done| done.step.to_string()).collect(),
            );
        }
        if self.json {
            let steps = history.iter().map(|done| {
                let (step, seconds) = (done.step.to_string(), done.time.as_secs_f64());
                json!({ "step": step, "reused": done.reused, "seconds": seconds })
            });
            facts.insert("steps".into(), steps.collect());
        }
        facts.insert("seconds".into(), start.elapsed().as_secs_f64().into());
        let written = job.outputs.iter().map(|path| path.to_string_lossy());
        facts.insert("written".into(), written.collect());
        Ok(Outcome { facts, remarks })
    }

    fn report(&self, job: &Job, outcome: Outcome) {
        print::facts(job.input(), outcome.facts, self.json);
        outcome.remarks.iter().for_each(print::remark);
    }

    fn report_failure(&self, job: &Job, error: &Error) {
        print::error(error);
        if self.json {
            let facts = Facts::from_iter([("error".to_owned(), error.to_string().into())]);
            print::facts(job.input(), facts, true);
        }
    }
}
