//! Conversions between scenarios and the formats of other tools.
