//! Client code for a scenario.
