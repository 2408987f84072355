//! The search for a run that loses a message.
