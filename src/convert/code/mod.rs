//! Client code that follows a scenario.
