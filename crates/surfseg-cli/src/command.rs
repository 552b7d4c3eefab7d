//! From parsed arguments to the library's terms.

use std::path::PathBuf;

use surfseg::{
    Cache, Goal, Options, Output, PictureParams, ReadOptions, Result, SaveOptions, Stage,
};

use crate::arguments::{Arguments, Command, Common, CurvatureArgs, ReadArgs, SegmentArgs};
use crate::batch::Batch;
use crate::{DONE, cache, info, jobs};

/// Returns the exit status, or the error that stopped all work.
pub fn run(arguments: Arguments, command_line: String) -> Result<u8> {
    let json = arguments.json;
    let plain = |output, read| Common {
        method: None,
        cache: None,
        output,
        read,
    };
    let (mut segment_args, mut curvature_args) = Default::default();
    let (goal, inputs, common): (Goal, _, _) = match arguments.command {
        Command::Info { input, read } => {
            return info::run(&input, &read_options(read, true), json).map(|()| DONE);
        }
        Command::Cache { action, folder } => {
            return cache::run(action, &folder, json).map(|()| DONE);
        }
        Command::Segment {
            scans,
            segment,
            common,
        } => {
            segment_args = segment;
            (Stage::Mdl.into(), jobs::one_by_one(scans.inputs)?, common)
        }
        Command::Curvature {
            scans,
            curvature,
            common,
        } => {
            curvature_args = curvature;
            (Stage::Relax.into(), jobs::one_by_one(scans.inputs)?, common)
        }
        Command::Geodesic {
            input,
            from,
            output,
            read,
        } => (Goal::Geodesic(from), vec![vec![input]], plain(output, read)),
        Command::Stage {
            stage,
            sources,
            segment,
            curvature,
            common,
        } => {
            (segment_args, curvature_args) = (segment, curvature);
            (stage.into(), vec![sources.inputs], common)
        }
        Command::Export {
            sources,
            output,
            read,
        } => {
            let stage = latest_stage(&sources.inputs)?;
            (stage.into(), vec![sources.inputs], plain(output, read))
        }
    };
    let SegmentArgs {
        shapes,
        tolerance,
        sigma,
        color,
        metric,
        normal_order,
        segments,
    } = segment_args;
    let CurvatureArgs { scale, iterations } = curvature_args;
    let Common {
        method,
        cache,
        output,
        read,
    } = common;
    let mut picture = PictureParams {
        view: output.view,
        ..PictureParams::default()
    };
    if let Some(size) = output.size {
        (picture.width, picture.height) = size;
    }
    let jobs = jobs::plan(inputs, &output.outputs)?;
    let batch = Batch {
        goal,
        options: Options {
            method,
            shapes,
            tolerance,
            sigma,
            color,
            metric,
            normal_order,
            segments,
            scale,
            iterations,
            weights: Default::default(),
        },
        read: read_options(read, !Output::needs_of(&output.outputs)?.passthrough),
        save: SaveOptions {
            per: output.per,
            column: output.column,
            picture,
            command: command_line,
        },
        cache: cache.map(Cache::new),
        json,
    };
    batch.run(&jobs)
}

fn read_options(read: ReadArgs, surface_only: bool) -> ReadOptions {
    let ReadArgs {
        classes,
        columns,
        intrinsics,
        depth_scale,
        pixel_size,
        viewpoint,
    } = read;
    ReadOptions {
        classes,
        columns,
        intrinsics,
        depth_scale,
        pixel_size,
        viewpoint,
        surface_only,
    }
}

fn latest_stage(inputs: &[PathBuf]) -> Result<Stage> {
    let later = |latest: Stage, input: &PathBuf| Ok(latest.max(jobs::stage_of(input)?));
    inputs.iter().try_fold(Stage::Load, later)
}
