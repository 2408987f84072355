//! Conversions between scenarios and the formats of other tools.

pub mod code;
pub mod scorm;
