//! What the side panel says about a card, a message and the events of a run.

mod facts;
mod hashing;
mod journey;
mod log;
mod message;
mod routing;
mod told;

pub use facts::{Facts, example_key, trial_message};
pub use hashing::{Placement, Spread};
pub use journey::{Journey, JourneyStep};
pub use log::{EventFilter, EventList, Level, body_shown};
pub use message::{BodyText, FateWords, Form, Listed, latest_form, listed, properties};
pub use routing::{Attempt, Destination, attempts};
pub use told::{ToldEvent, job_called, told_events, told_journey};
