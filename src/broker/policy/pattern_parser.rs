//! Reads PCRE's syntax, less what needs backtracking: back-references, recursion and possessive repeats.

use super::pattern::{Instruction, Set, is_word};

const MAX_INSTRUCTIONS: usize = 10_000;
const MAX_DEPTH: usize = 50;

type Parsed<T> = Result<T, &'static str>;

pub fn parse(source: &str) -> Result<Vec<Instruction>, String> {
    let mut parser = Parser { rest: source.as_bytes(), ignore_case: false, depth: 0, size: 0 };
    let program = parser
        .alternatives()
        .and_then(|program| if parser.rest.is_empty() { Ok(program) } else { Err("unmatched )") });
    program.map_err(|cause| {
        let read = source.floor_char_boundary(source.len() - parser.rest.len());
        format!("{cause} at character {}", source[..read].chars().count().max(1))
    })
}

struct Parser<'a> {
    rest: &'a [u8],
    ignore_case: bool,
    depth: usize,
    /// Instructions so far, with each copy that a counted repeat makes.
    size: usize,
}

/// What an escape or a member of a class stands for.
enum Member {
    One(u8),
    Many(Set),
}

impl Member {
    fn set(self) -> Set {
        match self {
            Self::One(byte) => Set::of(|other| other == byte),
            Self::Many(set) => set,
        }
    }
}

impl<'a> Parser<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn take_while(&mut self, limit: usize, wanted: fn(&u8) -> bool) -> &'a str {
        let (taken, rest) =
            self.rest.split_at(self.rest.iter().take(limit).take_while(|byte| wanted(byte)).count());
        self.rest = rest;
        std::str::from_utf8(taken).unwrap_or_default()
    }

    fn grow(&mut self, instructions: usize) -> Parsed<()> {
        self.size = self.size.saturating_add(instructions);
        if self.size > MAX_INSTRUCTIONS { Err("the pattern is too large") } else { Ok(()) }
    }

    fn alternatives(&mut self) -> Parsed<Vec<Instruction>> {
        let (mut program, mut exits) = (Vec::new(), Vec::new());
        loop {
            let mut sequence = Vec::new();
            while !matches!(self.rest.first(), None | Some(b'|' | b')')) {
                sequence.extend(self.repeated()?);
            }
            if !self.eat("|") {
                program.extend(sequence);
                break;
            }
            self.grow(2)?;
            program.push(Instruction::Branch(sequence.len() as isize + 2));
            program.extend(sequence);
            exits.push(program.len());
            program.push(Instruction::Jump(0));
        }
        for exit in exits {
            program[exit] = Instruction::Jump((program.len() - exit) as isize);
        }
        Ok(program)
    }

    fn repeated(&mut self) -> Parsed<Vec<Instruction>> {
        if self.quantifier().is_some() {
            return Err("nothing to repeat");
        }
        let size_before = self.size;
        self.grow(1)?;
        let atom = self.atom()?;
        let Some((least, most)) = self.quantifier() else { return Ok(atom) };
        if self.eat("+") {
            return Err("possessive repeats are not supported");
        }
        self.eat("?");
        let optional =
            most.map_or(Some(1), |most| most.checked_sub(least)).ok_or("repeat counts out of order")?;
        let copies = least.saturating_add(optional).saturating_sub(1);
        self.grow((self.size - size_before + 1).saturating_mul(copies).saturating_add(2))?;
        let (mut program, length) = (Vec::new(), atom.len() as isize);
        (0..least).for_each(|_| program.extend_from_slice(&atom));
        for _ in 0..optional {
            program.push(Instruction::Branch(length + 1 + isize::from(most.is_none())));
            program.extend_from_slice(&atom);
        }
        program.extend(most.is_none().then_some(Instruction::Jump(-length - 1)));
        Ok(program)
    }

    /// A brace that opens no count is an ordinary character.
    fn quantifier(&mut self) -> Option<(usize, Option<usize>)> {
        let before = self.rest;
        let counts = match self.next() {
            Some(b'*') => Some((0, None)),
            Some(b'+') => Some((1, None)),
            Some(b'?') => Some((0, Some(1))),
            Some(b'{') => self.count().and_then(|least| {
                let most = if self.eat(",") { self.count() } else { Some(least) };
                self.eat("}").then_some((least, most))
            }),
            _ => None,
        };
        if counts.is_none() {
            self.rest = before;
        }
        counts
    }

    fn count(&mut self) -> Option<usize> {
        let digits = self.take_while(usize::MAX, u8::is_ascii_digit);
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
    }

    fn atom(&mut self) -> Parsed<Vec<Instruction>> {
        let instruction = if self.eat("(") {
            return self.group();
        } else if self.eat("\\Q") {
            return self.quotation();
        } else if self.eat("^") || self.eat("\\A") {
            Instruction::Start
        } else if self.eat("$") || self.eat("\\z") || self.eat("\\Z") {
            Instruction::End
        } else if self.eat("\\b") {
            Instruction::WordBoundary { negated: false }
        } else if self.eat("\\B") {
            Instruction::WordBoundary { negated: true }
        } else if self.eat(".") {
            Instruction::Byte(Set::ALL)
        } else if self.eat("[") {
            Instruction::Byte(self.class()?)
        } else {
            let member = self.member()?;
            Instruction::Byte(self.either_case(member.set()))
        };
        Ok(vec![instruction])
    }

    fn quotation(&mut self) -> Parsed<Vec<Instruction>> {
        let mut program = Vec::new();
        while !self.eat("\\E")
            && let Some(byte) = self.next()
        {
            self.grow(1)?;
            program.push(Instruction::Byte(self.either_case(Member::One(byte).set())));
        }
        Ok(program)
    }

    fn group(&mut self) -> Parsed<Vec<Instruction>> {
        for (flag, ignore_case) in [("?i)", true), ("?-i)", false)] {
            if self.eat(flag) {
                self.ignore_case = ignore_case;
                return Ok(Vec::new());
            }
        }
        let outer_case = self.ignore_case;
        let look = ["?=", "?!", "?<=", "?<!"].into_iter().find(|opening| self.eat(opening));
        if look.is_none() {
            self.group_options()?;
        }
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err("groups are nested too deeply");
        }
        let program = self.alternatives()?;
        if !self.eat(")") {
            return Err("missing )");
        }
        (self.depth, self.ignore_case) = (self.depth - 1, outer_case);
        Ok(match look {
            Some(look) => vec![Instruction::Look {
                behind: look.len() == 3,
                negated: look.ends_with('!'),
                program: program.into(),
            }],
            None => program,
        })
    }

    fn group_options(&mut self) -> Parsed<()> {
        if self.eat("?i:") {
            self.ignore_case = true;
        } else if self.eat("?<") || self.eat("?P<") {
            if self.take_while(usize::MAX, |byte| is_word(*byte)).is_empty() || !self.eat(">") {
                return Err("bad group name");
            }
        } else if !self.eat("?:") && self.eat("?") {
            return Err("this kind of group is not supported");
        }
        Ok(())
    }

    fn class(&mut self) -> Parsed<Set> {
        let negated = self.eat("^");
        let mut set = Set::default();
        loop {
            let member = if self.eat("[:") { Member::Many(self.named_class()?) } else { self.member()? };
            set = set.or(match (member, self.rest) {
                (Member::One(low), [b'-', high, ..]) if *high != b']' => {
                    self.next();
                    match self.member()? {
                        Member::One(high) if low <= high => Set::of(|byte| (low..=high).contains(&byte)),
                        _ => return Err("bad range"),
                    }
                }
                (member, _) => member.set(),
            });
            if self.eat("]") {
                let set = self.either_case(set);
                return Ok(if negated { set.not() } else { set });
            }
        }
    }

    fn named_class(&mut self) -> Parsed<Set> {
        let member: fn(&u8) -> bool = match self.take_while(usize::MAX, u8::is_ascii_lowercase) {
            "alnum" => u8::is_ascii_alphanumeric,
            "alpha" => u8::is_ascii_alphabetic,
            "digit" => u8::is_ascii_digit,
            "lower" => u8::is_ascii_lowercase,
            "punct" => u8::is_ascii_punctuation,
            "space" => u8::is_ascii_whitespace,
            "upper" => u8::is_ascii_uppercase,
            "word" => |byte| is_word(*byte),
            "xdigit" => u8::is_ascii_hexdigit,
            _ => return Err("unknown class name"),
        };
        if self.eat(":]") { Ok(Set::of(|byte| member(&byte))) } else { Err("missing :]") }
    }

    fn member(&mut self) -> Parsed<Member> {
        let byte = self.next().ok_or("missing ]")?;
        if byte != b'\\' {
            return Ok(Member::One(byte));
        }
        let escaped = self.next().ok_or("\\ at the end")?;
        let many = |member: fn(u8) -> bool| {
            Member::Many(Set::of(|byte| member(byte) == escaped.is_ascii_lowercase()))
        };
        Ok(match escaped {
            b'd' | b'D' => many(|byte| byte.is_ascii_digit()),
            b's' | b'S' => many(|byte| byte.is_ascii_whitespace()),
            b'w' | b'W' => many(is_word),
            b'n' => Member::One(b'\n'),
            b'r' => Member::One(b'\r'),
            b't' => Member::One(b'\t'),
            b'x' => Member::One(
                u8::from_str_radix(self.take_while(2, u8::is_ascii_hexdigit), 16).or(Err("bad \\x"))?,
            ),
            _ if escaped.is_ascii_alphanumeric() => return Err("this escape is not supported"),
            _ => Member::One(escaped),
        })
    }

    fn either_case(&self, set: Set) -> Set {
        if !self.ignore_case {
            return set;
        }
        Set::of(|byte| set.has(byte.to_ascii_lowercase()) || set.has(byte.to_ascii_uppercase()))
    }
}
