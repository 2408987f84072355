//! The places where the search has seen each finding, from which the run to show is chosen.

use super::graph::Via;
use crate::check::Finding;
use crate::scenario::FaultKind;

#[derive(Clone, Copy)]
pub struct Candidate {
    pub finding: Finding,
    pub via: Via,
    pub faults_made: u8,
    pub last_fault: Option<FaultKind>,
    /// A lost job whose publisher was told that all was well.
    pub confirmed: bool,
}

/// For each finding, the first of each sort among those with the fewest faults.
#[derive(Default)]
pub struct Candidates(Vec<Candidate>);

impl Candidates {
    pub fn note(&mut self, new: Candidate) {
        let is_as_good = |old: &Candidate| {
            old.faults_made < new.faults_made
                || (old.last_fault, old.confirmed) == (new.last_fault, new.confirmed)
        };
        if !self.of(new.finding).any(is_as_good) {
            self.0.push(new);
        }
    }

    pub fn of(&self, finding: Finding) -> impl Iterator<Item = &Candidate> {
        self.0.iter().filter(move |candidate| candidate.finding == finding)
    }

    pub fn has(&self, finding: Finding) -> bool {
        self.of(finding).next().is_some()
    }
}
