//! The work that the page hands to its worker.
//!
//! Each piece of work is a struct that implements [`Request`]. It crosses to the worker as the JSON of a
//! [`Call`], and [`answer`] runs it there. The page never calls [`Request::run`], so its wasm holds the
//! types and none of the work.

mod check;
mod convert;
mod lessons;
mod range;

use std::error::Error;
use std::future::ready;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use check::{Check, Cures, Progress};
pub use convert::{
    Demonstrate, ExportDefinitions, ImportDefinitions, ListCode, ListedFile, ReviewTopology, ZipCode,
};
pub use lessons::{ExportScorm, JudgeFix, ProveLesson, RecordMoves, RenderProse};
pub use range::{Figures, Trial, TryRange};

use crate::sim::Processes;

/// The page is given only the text of an error.
pub type Outcome<T> = Result<T, Box<dyn Error>>;

pub trait Request: Into<Call> {
    type Answer: Serialize + DeserializeOwned + 'static;
    /// What is reported while the work goes on, or `()` if nothing is.
    type Progress: Serialize + DeserializeOwned + 'static;

    fn run(self, progress: &mut dyn FnMut(Self::Progress)) -> Outcome<Self::Answer>;

    /// What the worker calls. Work that runs programs has its own.
    fn run_with(
        self,
        progress: &mut dyn FnMut(Self::Progress),
        _: &mut Processes,
    ) -> impl Future<Output = Outcome<Self::Answer>> {
        ready(self.run(progress))
    }
}

macro_rules! calls {
    ($($request:ident,)*) => {
        #[derive(Serialize, Deserialize)]
        pub enum Call {
            $($request(Box<$request>),)*
        }

        $(impl From<$request> for Call {
            fn from(request: $request) -> Self {
                Self::$request(Box::new(request))
            }
        })*

        /// Runs the JSON of a [`Call`]. Its progress and its answer are JSON too.
        pub async fn answer(call: &str, progress: &mut dyn FnMut(String), processes: &mut Processes) -> Outcome<String> {
            match serde_json::from_str(call)? {
                $(Call::$request(request) => run(*request, progress, processes).await,)*
            }
        }
    };
}

calls! {
    Check,
    Cures,
    RenderProse,
    ProveLesson,
    JudgeFix,
    RecordMoves,
    ExportScorm,
    ImportDefinitions,
    ExportDefinitions,
    ReviewTopology,
    Demonstrate,
    ListCode,
    ZipCode,
    TryRange,
}

async fn run(
    request: impl Request,
    progress: &mut dyn FnMut(String),
    processes: &mut Processes,
) -> Outcome<String> {
    let answer = request.run_with(&mut |report| progress(to_json(&report)), processes).await?;
    Ok(to_json(&answer))
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the maps in calls and answers have text for keys")
}
