//! Matches a policy's regular expression against a name, as bytes, in bounded time.
//!
//! A name has at most 256 positions, so each state of the automaton keeps the set of those at which it can
//! be reached, and the sets grow until they settle. Nothing backtracks, and a lookaround is one more such set.

use std::rc::Rc;

use super::pattern_parser::parse;
use crate::broker::MAX_NAME_BYTES;
use crate::broker::pack::{Pack, Unpack};

/// A set of bytes, or of positions in a name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pack, Unpack)]
pub struct Set([u128; 2]);

impl Set {
    pub const ALL: Self = Self([u128::MAX; 2]);

    pub fn of(member: impl Fn(u8) -> bool) -> Self {
        Self::up_to(u8::MAX, member)
    }

    fn up_to(last: u8, member: impl Fn(u8) -> bool) -> Self {
        let mut set = Self::default();
        (0..=last)
            .filter(|bit| member(*bit))
            .for_each(|bit| set.0[usize::from(bit / 128)] |= 1 << (bit % 128));
        set
    }

    pub fn has(self, bit: u8) -> bool {
        self.0[usize::from(bit / 128)] >> (bit % 128) & 1 == 1
    }

    pub fn or(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }

    pub fn not(self) -> Self {
        Self([!self.0[0], !self.0[1]])
    }

    fn and(self, other: Self) -> Self {
        self.not().or(other.not()).not()
    }

    fn up(self) -> Self {
        Self([self.0[0] << 1, self.0[1] << 1 | self.0[0] >> 127])
    }

    fn down(self) -> Self {
        Self([self.0[0] >> 1 | self.0[1] << 127, self.0[1] >> 1])
    }
}

/// Each leads to the instruction after it, except for `Jump`. Offsets are relative, so that a part of a program can be copied.
#[derive(Clone, Debug, Pack, Unpack)]
pub enum Instruction {
    Byte(Set),
    Start,
    End,
    WordBoundary { negated: bool },
    Look { behind: bool, negated: bool, program: Rc<[Instruction]> },
    Branch(isize),
    Jump(isize),
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Pattern(Vec<Instruction>);

impl Pattern {
    pub fn new(source: &str) -> Result<Self, String> {
        parse(source).map(Self)
    }

    pub fn size(&self) -> usize {
        size_of_program(&self.0)
    }

    pub fn matches(&self, name: &str) -> bool {
        let name = &name.as_bytes()[..name.len().min(MAX_NAME_BYTES)];
        run(&self.0, name, true) != Set::default()
    }
}

fn size_of_program(program: &[Instruction]) -> usize {
    let inner = |instruction: &Instruction| match instruction {
        Instruction::Look { program, .. } => size_of_program(program),
        _ => 0,
    };
    program.len() + program.iter().map(inner).sum::<usize>()
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The positions at which a match can end or, not `forward`, begin.
fn run(program: &[Instruction], name: &[u8], forward: bool) -> Set {
    let mut allowed = vec![None; program.len()];
    let (first, last) = if forward { (0, program.len()) } else { (program.len(), 0) };
    let mut reached = vec![Set::default(); program.len() + 1];
    reached[first] = Set::up_to(name.len() as u8, |_| true);
    let mut growing = true;
    while std::mem::take(&mut growing) {
        for turn in 0..program.len() {
            let from = if forward { turn } else { program.len() - 1 - turn };
            let offsets: &[isize] = match program[from] {
                Instruction::Branch(offset) => &[1, offset],
                Instruction::Jump(offset) => &[offset],
                _ => &[1],
            };
            for to in offsets.iter().map(|offset| from.wrapping_add_signed(*offset)) {
                let (source, state) = if forward { (reached[from], to) } else { (reached[to], from) };
                if source == Set::default() {
                    continue;
                }
                let allowed = *allowed[from].get_or_insert_with(|| positions_allowing(&program[from], name));
                let more = match program[from] {
                    Instruction::Byte(_) if forward => source.and(allowed).up(),
                    Instruction::Byte(_) => source.down().and(allowed),
                    _ => source.and(allowed),
                };
                growing |= reached[state].or(more) != reached[state];
                reached[state] = reached[state].or(more);
            }
        }
    }
    reached[last]
}

fn positions_allowing(instruction: &Instruction, name: &[u8]) -> Set {
    let byte = |at: u8| name.get(usize::from(at)).copied();
    let word = |at: Option<u8>| at.and_then(byte).is_some_and(is_word);
    let end = name.len() as u8;
    match instruction {
        Instruction::Byte(bytes) => Set::up_to(end, |at| byte(at).is_some_and(|byte| bytes.has(byte))),
        Instruction::Start => Set::up_to(end, |at| at == 0),
        Instruction::End => Set::up_to(end, |at| at == end),
        Instruction::WordBoundary { negated } => {
            Set::up_to(end, |at| (word(at.checked_sub(1)) != word(Some(at))) != *negated)
        }
        Instruction::Look { behind, negated: false, program } => run(program, name, *behind),
        Instruction::Look { behind, negated: true, program } => run(program, name, *behind).not(),
        Instruction::Branch(_) | Instruction::Jump(_) => Set::ALL,
    }
}
