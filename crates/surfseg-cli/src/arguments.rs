//! The grammar of the command line, and its help.

use std::num::NonZero;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use surfseg::{Classes, Columns, Intrinsics, Kind, Method, Metric, Per, Stage, View, Viewpoint};

/// Finds the planes, curved surfaces and curvature classes of a 3D scan, with nothing to tune.
#[derive(Parser)]
#[command(
    name = "surfseg",
    bin_name = "surfseg",
    version,
    after_help = "\
Examples:
  surfseg segment scan.ply -o segments.png -o segments.ply
  surfseg curvature statue.obj -o classes.html
  surfseg info tile.laz

Exit status: 0 done, 1 bad input or failure, 2 wrong usage."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Threads to use [default: one per core]. Results do not depend on it
    #[arg(long, global = true, value_name = "N", display_order = 50, value_parser = thread_count)]
    pub threads: Option<NonZero<u16>>,
    /// Print one JSON object per input instead of the summary
    #[arg(long, global = true, display_order = 51)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find the planes, cylinders, spheres, cones, tori and free-form patches
    #[command(after_help = "\
Examples:
  surfseg segment scan.ply -o segments.png -o segments.csv
  surfseg segment tile.laz --classes building --shapes plane -o roofs.laz -o roofs.geojson
  surfseg segment cliff.xyz --tolerance 0.05 -o facets.csv
  surfseg segment part.stl --per face -o labels.npy
  surfseg segment roofs/ -o '{}-segments.ply'")]
    Segment {
        #[command(flatten)]
        scans: Scans,
        #[command(flatten)]
        segment: SegmentArgs,
        #[command(flatten)]
        common: Common,
    },
    /// Label every place as dome, ridge, saddle, plane, valley or cup
    #[command(after_help = "\
Classes: 0 dome, 1 ridge, 2 saddle ridge, 3 plane, 4 saddle point, 5 cup, 6 valley,
7 saddle valley, -1 unknown.

Examples:
  surfseg curvature statue.ply -o classes.png -o classes.ply
  surfseg curvature tablets/ --scale 1.5 -o '{}-classes.ply'
  surfseg curvature hills.obj -o parabolic-lines.obj")]
    Curvature {
        #[command(flatten)]
        scans: Scans,
        #[command(flatten)]
        curvature: CurvatureArgs,
        #[command(flatten)]
        common: Common,
    },
    /// Measure the distance along the surface from a vertex to every other
    #[command(after_help = "\
Distances are in the input's units, and infinite where no path leads.

Example:
  surfseg geodesic statue.ply --from 0 -o distances.npy -o distances.png")]
    Geodesic {
        /// A mesh, point cloud or range image
        input: PathBuf,
        /// The input row to start from, counted from 0
        #[arg(long, value_name = "VERTEX")]
        from: u32,
        #[command(flatten)]
        output: OutputArgs,
        #[command(flatten)]
        read: ReadArgs,
    },
    /// Describe a scan or an artifact
    #[command(after_help = "\
Examples:
  surfseg info scan.e57
  surfseg info features.surfseg --json")]
    Info {
        /// A mesh, point cloud, range image or .surfseg artifact
        input: PathBuf,
        #[command(flatten)]
        read: ReadArgs,
    },
    /// Run one stage from earlier artifacts, and save its result
    #[command(mut_arg("outputs", |arg| arg.required(true)), after_help = "\
The stages run load > features > march > mdl to segment, and load > features > relax for
curvature. A stage computes the earlier results that it is not given, and takes over the
options of those that it is given.

Examples:
  surfseg stage load scan.ply -o load.surfseg
  surfseg stage features load.surfseg -o features.surfseg
  surfseg stage march load.surfseg features.surfseg -o march.surfseg -o cells.png
  surfseg stage mdl load.surfseg features.surfseg march.surfseg -o mdl.surfseg
  surfseg stage relax scan.ply features.surfseg -o relax.surfseg")]
    Stage {
        #[arg(value_parser = one_of::<Stage>(["load", "features", "march", "mdl", "relax"]))]
        stage: Stage,
        #[command(flatten)]
        sources: Sources,
        #[command(flatten)]
        segment: SegmentArgs,
        #[command(flatten)]
        curvature: CurvatureArgs,
        #[command(flatten)]
        common: Common,
    },
    /// Draw an artifact, or write it in another format
    #[command(mut_arg("outputs", |arg| arg.required(true)), after_help = "\
Of several artifacts, that of the latest stage is written.

Examples:
  surfseg export scan.ply mdl.surfseg -o segments.png -o segments.npy
  surfseg export load.surfseg features.surfseg --column roughness -o roughness.npy")]
    Export {
        #[command(flatten)]
        sources: Sources,
        #[command(flatten)]
        output: OutputArgs,
        #[command(flatten)]
        read: ReadArgs,
    },
    /// List or clear a folder of cached results
    #[command(after_help = "\
Examples:
  surfseg segment scan.ply --cache cache
  surfseg cache list cache
  surfseg cache clear cache")]
    Cache {
        action: CacheAction,
        /// The folder that was given to --cache
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum CacheAction {
    /// Show each entry and its size
    List,
    /// Remove the entries, and nothing else in the folder
    Clear,
}

#[derive(Args)]
pub struct Scans {
    /// Meshes, point clouds, range images, or folders of them
    #[arg(value_name = "INPUT", required = true)]
    pub inputs: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Sources {
    /// One scan or its load artifact, and any later artifacts of it
    #[arg(value_name = "INPUT-OR-ARTIFACT", required = true)]
    pub inputs: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Common {
    /// auto needs no tuning; paper is the method as it was published [default: auto]
    #[arg(long, value_parser = one_of::<Method>(["auto", "paper"]), help_heading = None)]
    pub method: Option<Method>,
    /// Keep the stages' results in this folder, and reuse them
    #[arg(long, value_name = "DIR", help_heading = None)]
    pub cache: Option<PathBuf>,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub read: ReadArgs,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Segmentation")]
pub struct SegmentArgs {
    /// Shapes to choose from: plane, sphere, cylinder, cone, torus, freeform [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub shapes: Option<Vec<Kind>>,
    /// Roughness below this length does not split a surface. In the input's units
    #[arg(long, value_name = "LENGTH", allow_negative_numbers = true, value_parser = length)]
    pub tolerance: Option<f64>,
    /// Standard deviation of the noise, in the input's units [default: estimated]
    #[arg(long, value_name = "LENGTH", allow_negative_numbers = true, value_parser = length)]
    pub sigma: Option<f64>,
    /// Split surfaces where their colour changes, too
    #[arg(long, alias = "colour")]
    pub color: bool,
    /// Paper's method: euclidean, normals, color, or weighted, as in normals,color=2 [default: normals]
    #[arg(long)]
    pub metric: Option<Metric>,
    /// Paper's method: 1 takes each vertex's normal, 2 and 3 the median over as many rings [default: 2]
    #[arg(long, value_name = "1|2|3")]
    pub normal_order: Option<u8>,
    /// Paper's method: make this many segments instead of searching for their number
    #[arg(long, value_name = "L")]
    pub segments: Option<u32>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Curvature")]
pub struct CurvatureArgs {
    /// Radius over which curvature is measured, in the input's units [default: chosen per place]
    #[arg(long, value_name = "LENGTH", allow_negative_numbers = true, value_parser = length)]
    pub scale: Option<f64>,
    /// Rounds of relaxation; 0 gives the initial classes [default: 6]
    #[arg(long, value_name = "N")]
    pub iterations: Option<usize>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    #[arg(short = 'o', long = "output", value_name = "OUTPUT", help = format!(
        "A file to write; repeat for more. {{}} stands for the input's name. The extension picks \
         the format: {}", surfseg::Output::extensions()
    ))]
    pub outputs: Vec<PathBuf>,
    /// One value per input row, or per triangle
    #[arg(long, default_value = "point", value_parser = PossibleValuesParser::new(["point", "face"])
        .map(|word| if word == "face" { Per::Face } else { Per::Point }))]
    pub per: Per,
    /// The quantity that .npy holds and .png shows, such as deviation [default: the labels]
    #[arg(long, value_name = "NAME")]
    pub column: Option<String>,
    /// Where pictures look from, in degrees, as in 30,40 or 0,10,-y [default: chosen]
    #[arg(
        long,
        value_name = "AZIMUTH,ELEVATION[,UP]",
        allow_hyphen_values = true
    )]
    pub view: Option<View>,
    /// Pixels of a picture, as in 1920x1080
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = picture_size)]
    pub size: Option<(u32, u32)>,
}

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct ReadArgs {
    /// LAS, LAZ: use only these classes, by name or number, as in building or 2,6
    #[arg(long, value_name = "LIST")]
    pub classes: Option<Classes>,
    /// Text, .npy: what the columns hold, as in _,x,y,z or x=East,y=North,z=4
    #[arg(long, value_name = "LIST")]
    pub columns: Option<Columns>,
    /// Images: the pixels are depths, seen by this camera
    #[arg(long, value_name = "FX,FY,CX,CY")]
    pub intrinsics: Option<Intrinsics>,
    /// Images: the length of one step of a pixel's value, as in 0.001 for mm to m [default: 1]
    #[arg(long, value_name = "LENGTH", value_parser = length)]
    pub depth_scale: Option<f64>,
    /// Images: the pixels are heights, on a grid of this spacing
    #[arg(long, value_name = "LENGTH", value_parser = length)]
    pub pixel_size: Option<f64>,
    /// The sensor's position in the input's frame, as in 0,-2.5,1.6 [default: the file's, if any]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    pub viewpoint: Option<Viewpoint>,
}

fn one_of<T>(names: impl Into<PossibleValuesParser>) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err: std::error::Error + Send + Sync> + Clone + Send + Sync + 'static,
{
    names.into().try_map(|name| name.parse())
}

fn length(text: &str) -> Result<f64, &'static str> {
    let advice = "give a plain number in the input's units, as in 0.05";
    text.trim().parse().map_err(|_| advice)
}

/// More threads than any machine has cores would only take long to start.
fn thread_count(text: &str) -> Result<NonZero<u16>, &'static str> {
    let count = text
        .parse()
        .ok()
        .filter(|count: &NonZero<u16>| count.get() <= 1024);
    count.ok_or("give a number from 1 to 1024")
}

fn picture_size(text: &str) -> Result<(u32, u32), &'static str> {
    let side = |side: &str| side.parse().ok().filter(|side| (16..=8192).contains(side));
    (text.split_once(['x', 'X']))
        .and_then(|(width, height)| side(width).zip(side(height)))
        .ok_or("give two numbers from 16 to 8192, as in 1920x1080")
}
