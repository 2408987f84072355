//! Erlang's `phash2`, which gives the same number for a term on every machine and in every release.

/// The golden ratio, as Bob Jenkins's `lookup2` has it. Each type of term is mixed with a multiple of its own.
const GOLDEN: u32 = 0x9e37_79b9;
const SMALL_INTEGER: u32 = GOLDEN;
const LIST_END: u32 = GOLDEN.wrapping_mul(2);
const ATOM: u32 = GOLDEN.wrapping_mul(3);
const TUPLE: u32 = GOLDEN.wrapping_mul(9);
const LARGE_NEGATIVE: u32 = GOLDEN.wrapping_mul(10);
const LARGE_POSITIVE: u32 = GOLDEN.wrapping_mul(11);
const FLOAT: u32 = GOLDEN.wrapping_mul(12);
const BINARY: u32 = GOLDEN.wrapping_mul(13);

/// The hash of the empty list on its own.
const EMPTY_LIST: u32 = 3_468_870_702;

/// The range of `phash2/1`.
pub const DEFAULT_RANGE: u32 = 1 << 27;

/// A hash under way. Give it the parts of a term in the order in which they are written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Phash2(u32);

impl Phash2 {
    /// `phash2(Term, range)`.
    pub fn below(self, range: u32) -> u32 {
        self.0 % range
    }

    pub fn binary(self, bytes: &[u8]) -> Self {
        let start = self.0.wrapping_add(BINARY);
        if bytes.is_empty() {
            return Self(start);
        }
        let absorb = |mut state: [u32; 3], words: [u32; 3]| {
            state.iter_mut().zip(words).for_each(|(sum, word)| *sum = sum.wrapping_add(word));
            mix(state)
        };
        let words = |block: &[u8]| {
            let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, byte| word << 8 | u32::from(*byte));
            [0, 1, 2].map(|at| block.chunks(4).nth(at).map_or(0, word))
        };
        let (blocks, rest) = bytes.split_at(bytes.len() - bytes.len() % 12);
        let state = blocks.chunks(12).map(words).fold([GOLDEN, GOLDEN, start], absorb);
        let [first, second, third] = words(rest);
        Self(absorb(state, [first, second, (third << 8).wrapping_add(bytes.len() as u32)])[2])
    }

    /// An atom of ASCII letters.
    pub fn atom(self, name: &str) -> Self {
        let hash = name.bytes().fold(0, |hash: u32, byte| {
            let hash = (hash << 4).wrapping_add(byte.into());
            let top = hash & 0xf000_0000;
            hash ^ top >> 24 ^ top
        });
        if self.0 == 0 { Self(hash) } else { self.with(ATOM, hash.into()) }
    }

    /// An integer of up to 64 bits beside its sign.
    pub fn integer(self, number: i128) -> Self {
        let size = number.unsigned_abs() as u64;
        match number {
            0..0x800_0000 => self.with(SMALL_INTEGER, size),
            -0x800_0000..0 => self.with(SMALL_INTEGER, size).with(SMALL_INTEGER, (number as u32).into()),
            ..0 => self.with(LARGE_NEGATIVE, size),
            _ => self.with(LARGE_POSITIVE, size),
        }
    }

    pub fn float(self, number: f64) -> Self {
        let bits = if number == 0.0 { 0 } else { number.to_bits() };
        self.with(FLOAT, bits.rotate_left(32))
    }

    /// Comes before the tuple's elements.
    pub fn tuple(self, arity: u32) -> Self {
        self.with(TUPLE, arity.into())
    }

    /// Comes after a list's elements, none of which may be an integer from 0 to 255.
    pub fn list_end(self) -> Self {
        if self.0 == 0 { Self(EMPTY_LIST) } else { self.with(LIST_END, 2) }
    }

    fn with(self, salt: u32, value: u64) -> Self {
        Self(mix([salt.wrapping_add(value as u32), salt.wrapping_add((value >> 32) as u32), self.0])[2])
    }
}

fn mix([mut a, mut b, mut c]: [u32; 3]) -> [u32; 3] {
    for [first, second, third] in [[13, 8, 13], [12, 16, 5], [3, 10, 15]] {
        a = a.wrapping_sub(b).wrapping_sub(c) ^ c >> first;
        b = b.wrapping_sub(c).wrapping_sub(a) ^ a << second;
        c = c.wrapping_sub(a).wrapping_sub(b) ^ b >> third;
    }
    [a, b, c]
}

#[cfg(test)]
mod tests {
    use super::{DEFAULT_RANGE, Phash2};

    /// The numbers are what Erlang 27 gives.
    #[test]
    fn every_type_of_term_hashes_as_in_erlang() {
        let new = Phash2::default();
        let tagged = |tag| new.tuple(2).atom(tag);
        for (hash, expected) in [
            (new.binary(b""), 13_708_901),
            (new.binary(b"customer-42"), 66_013_791),
            (new.binary(b"twelve bytes"), 93_359_736),
            (new.binary(b"a key of more than two whole blocks"), 97_669_818),
            (new.atom("undefined"), 45_914_356),
            (new.list_end(), 113_427_502),
            (new.binary(b"a").list_end(), 53_691_870),
            (new.float(1.5), 10_380_315),
            (new.float(-0.0), 20_875_736),
            (new.tuple(2).integer(2).integer(314), 28_881_931),
            (tagged("signedint").integer(-7), 44_902_276),
            (tagged("long").integer(134_217_728), 117_666_136),
            (tagged("long").integer(-134_217_729), 132_651_809),
            (tagged("timestamp").integer(u64::MAX.into()), 132_064_098),
            (tagged("array").list_end(), 86_211_673),
        ] {
            assert_eq!(hash.below(DEFAULT_RANGE), expected);
        }
    }
}
