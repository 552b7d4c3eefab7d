//! One scan on its way through the stages.

mod compute;
mod saved;

use std::any::Any;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use surfseg_features::noise::NoiseModel;
use surfseg_io::{ReadOptions, Scan};
use surfseg_mesh::{Grid, Surface};

use crate::artifact::{Artifact, Product, is_artifact};
use crate::{Cache, Done, Error, Options, Part, Result, Step};
pub use compute::PaperFeatures;

type Observer = dyn Fn(Step) -> ControlFlow<()> + Send + Sync;

/// A scan, its options, and the results computed so far.
///
/// Each result is computed when it is first asked for, with whatever it needs, and then kept. The
/// work runs on rayon's current thread pool.
pub struct Pipeline {
    title: String,
    options: Options,
    parts: [OnceLock<Arc<dyn Product>>; Part::ALL.len()],
    /// The input's points and triangles, which outlast [`Self::release_scan`].
    rows: [usize; 2],
    /// The scan's pixel grid, which outlasts [`Self::release_scan`] too.
    grid: Option<Grid>,
    noise_model: Arc<OnceLock<NoiseModel>>,
    surface_hash: Arc<OnceLock<String>>,
    /// The checksums of the imported artifacts. Other code may have made them, so what follows from
    /// them must not be cached under the key of a plain run.
    imported_checksums: Vec<u8>,
    cache: Option<Cache>,
    observer: Option<Arc<Observer>>,
    history: Mutex<Vec<Done>>,
    remarks: Mutex<Vec<String>>,
}

impl Pipeline {
    /// Starts from a [`Surface`] or a [`Scan`] in memory.
    ///
    /// # Errors
    /// Fails if the options are out of range or contradict each other.
    pub fn new(scan: impl Into<Scan>, options: Options) -> Result<Self> {
        options.check()?;
        Ok(Self::start(
            "surface".to_owned(),
            Arc::new(scan.into()),
            options,
        ))
    }

    /// Starts from one scan's file or `load` artifact, and any later artifacts of that scan, in any
    /// order. Options that are not set are taken from the artifacts.
    ///
    /// # Errors
    /// Fails if a file is broken, or if the files and options do not belong together.
    pub fn open(paths: &[impl AsRef<Path>], read: &ReadOptions, options: Options) -> Result<Self> {
        let start = Instant::now();
        let paths = paths.iter().map(AsRef::as_ref);
        let (artifacts, scans): (Vec<_>, Vec<_>) = paths.partition(|path| is_artifact(path));
        let artifacts = artifacts.into_iter().map(Artifact::open);
        let artifacts = artifacts.collect::<Result<Vec<_>>>()?;
        let pipeline = Self::assemble(&scans, read, &artifacts, options)?;
        pipeline.record(Step::Part(Part::Scan), false, start);
        Ok(pipeline)
    }

    /// As [`Self::open`], from artifacts alone.
    ///
    /// # Errors
    /// Fails if none is of the `load` stage, or if they and the options do not belong together.
    pub fn from_artifacts(artifacts: &[Artifact], options: Options) -> Result<Self> {
        Self::assemble(&[], &ReadOptions::default(), artifacts, options)
    }

    /// A pipeline for other options. It shares this one's scan, cache and observer, and every result
    /// so far that the change leaves valid.
    ///
    /// # Errors
    /// Fails if the options are out of range or contradict each other.
    pub fn vary(&self, options: Options) -> Result<Self> {
        options.check()?;
        let varied = Self {
            rows: self.rows,
            grid: self.grid,
            noise_model: self.noise_model.clone(),
            surface_hash: self.surface_hash.clone(),
            imported_checksums: self.imported_checksums.clone(),
            cache: self.cache.clone(),
            observer: self.observer.clone(),
            ..Self::empty(self.title.clone(), options)
        };
        for part in Part::ALL {
            if let Some(shared) = self.parts[part as usize].get()
                && self.options.recorded(part) == varied.options.recorded(part)
            {
                varied.keep(part, shared.clone());
            }
        }
        Ok(varied)
    }

    /// Names the scan in reports and messages.
    #[must_use]
    pub fn with_title(self, title: impl Into<String>) -> Self {
        let title = title.into();
        Self { title, ..self }
    }

    /// Reuses the results in `cache`, and adds new ones to it.
    #[must_use]
    pub fn with_cache(self, cache: Cache) -> Self {
        let cache = Some(cache);
        Self { cache, ..self }
    }

    /// Calls `observer` before each step, on the calling thread. If it breaks, the call that needed
    /// the step returns [`Error::Cancelled`], and the pipeline keeps what it has.
    #[must_use]
    pub fn with_observer(
        mut self,
        observer: impl Fn(Step) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        self.observer = Some(Arc::new(observer));
        self
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    /// The options given, with those taken from artifacts.
    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn scan(&self) -> &Scan {
        let scan = self.parts[Part::Scan as usize].get();
        downcast(scan.expect("every constructor keeps a scan").as_ref())
    }

    pub fn surface(&self) -> &Surface {
        &self.scan().surface
    }

    /// The steps finished so far, in order.
    pub fn history(&self) -> Vec<Done> {
        lock(&self.history).clone()
    }

    /// What a user should be told although nothing failed, such as a damaged cache entry.
    pub fn remarks(&self) -> Vec<String> {
        lock(&self.remarks).clone()
    }

    pub(crate) fn rows(&self) -> [usize; 2] {
        self.rows
    }

    /// Builds the sites, and then empties the scan, which no stage looks at again. Only for a
    /// pipeline that will write no geometry and is never handed back to a user.
    pub(crate) fn release_scan(&mut self) -> Result<()> {
        self.sites()?;
        if self.cache.is_some() {
            self.surface_hash();
        }
        self.release(Part::Scan);
        self.keep(Part::Scan, Arc::new(Scan::default()));
        Ok(())
    }

    pub(crate) fn release(&mut self, part: Part) {
        self.parts[part as usize].take();
        if part == Part::Planes {
            self.noise_model = Arc::default();
        }
    }

    fn start(title: String, scan: Arc<dyn Product>, options: Options) -> Self {
        let surface = &downcast::<Scan>(scan.as_ref()).surface;
        let pipeline = Self {
            rows: [surface.points.len(), surface.triangles.len()],
            grid: surface.grid,
            ..Self::empty(title, options)
        };
        pipeline.keep(Part::Scan, scan);
        pipeline
    }

    fn empty(title: String, options: Options) -> Self {
        Self {
            title,
            options,
            parts: Default::default(),
            rows: [0; 2],
            grid: None,
            noise_model: Arc::default(),
            surface_hash: Arc::default(),
            imported_checksums: Vec::new(),
            cache: None,
            observer: None,
            history: Mutex::default(),
            remarks: Mutex::default(),
        }
    }

    fn get<T: Product>(&self, part: Part) -> Result<&T> {
        self.product(part).map(downcast)
    }

    /// From memory, else from the cache, else computed.
    fn product(&self, part: Part) -> Result<&dyn Product> {
        if let Some(product) = self.parts[part as usize].get() {
            return Ok(product.as_ref());
        }
        let start = Instant::now();
        if let Some(product) = self.load_cached(part)? {
            self.record(Step::Part(part), true, start);
            return Ok(self.keep(part, product));
        }
        for input in part.inputs(self.options.method()) {
            self.product(input)?;
        }
        let product = self.step(Step::Part(part), || part.compute(self))?;
        let product = self.keep(part, product);
        self.store_cached(part);
        Ok(product)
    }

    fn keep(&self, part: Part, product: Arc<dyn Product>) -> &dyn Product {
        self.parts[part as usize].get_or_init(|| product).as_ref()
    }

    pub(crate) fn step<T>(&self, step: Step, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if (self.observer.as_ref()).is_some_and(|observer| observer(step).is_break()) {
            return Err(Error::Cancelled);
        }
        let start = Instant::now();
        let result = work()?;
        self.record(step, false, start);
        Ok(result)
    }

    fn record(&self, step: Step, reused: bool, start: Instant) {
        let time = start.elapsed();
        lock(&self.history).push(Done { step, reused, time });
    }

    pub(crate) fn remark(&self, remark: String) {
        lock(&self.remarks).push(remark);
    }

    pub(crate) fn unsuitable(&self, cause: impl ToString) -> Error {
        let (input, cause) = (self.title.clone(), cause.to_string());
        Error::Unsuitable { input, cause }
    }
}

fn downcast<T: Product>(product: &dyn Product) -> &T {
    let product: &dyn Any = product;
    product.downcast_ref().expect("each part has one type")
}

fn lock<T>(list: &Mutex<T>) -> MutexGuard<'_, T> {
    list.lock().unwrap_or_else(PoisonError::into_inner)
}
