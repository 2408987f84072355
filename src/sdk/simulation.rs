//! A whole simulation.
