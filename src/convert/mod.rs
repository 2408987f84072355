//! Conversions between scenarios and the formats of other tools.

pub mod code;
pub mod definitions;
pub mod review;
pub mod scorm;
