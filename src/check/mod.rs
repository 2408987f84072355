//! Search over the simulation's choices.
