//! One actor's random stream.

use rand_core::RngCore;
use rand_pcg::Pcg32;
use serde::de::value::{Error, SeqDeserializer};

use crate::broker::pack::{Pack, Unpack};

#[derive(Clone, Debug)]
pub struct Rng(Pcg32);

impl Rng {
    pub fn new(seed: u64, stream: u64) -> Self {
        Self(Pcg32::new(seed, stream))
    }

    /// A number from 0 to `bound - 1`.
    pub fn below(&mut self, bound: u64) -> u64 {
        self.0.next_u64() % bound
    }

    pub fn choose<'a, T>(&mut self, options: &'a [T]) -> &'a T {
        &options[self.below(options.len() as u64) as usize]
    }
}

/// The generator shows its state only to serde.
impl Pack for Rng {
    fn serialize<W: std::io::Write>(&self, writer: &mut W) -> std::io::Result<()> {
        let fields = serde_json::to_value(&self.0)?;
        ["state", "increment"].map(|name| fields[name].as_u64().unwrap_or_default()).serialize(writer)
    }
}

impl Unpack for Rng {
    fn deserialize_reader<R: std::io::Read>(reader: &mut R) -> std::io::Result<Self> {
        let fields = SeqDeserializer::<_, Error>::new(<[u64; 2]>::deserialize_reader(reader)?.into_iter());
        serde::Deserialize::deserialize(fields).map(Self).map_err(std::io::Error::other)
    }
}
