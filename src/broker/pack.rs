//! A compact, exact encoding of any part of a world, by which a server hands its state to a live board.
//!
//! It is not a stored format: both ends are the same build.

use std::io::{Read, Result, Write};

pub use borsh::{BorshDeserialize as Unpack, BorshSerialize as Pack};

/// For a field whose type is a collection from another crate: `#[borsh(serialize_with = "pack_items", …)]`.
pub fn pack_items<'a, C, W: Write>(items: &'a C, writer: &mut W) -> Result<()>
where
    &'a C: IntoIterator<Item: Pack>,
{
    Vec::from_iter(items).serialize(writer)
}

pub fn unpack_items<T: Unpack, C: FromIterator<T>, R: Read>(reader: &mut R) -> Result<C> {
    Ok(Vec::<T>::deserialize_reader(reader)?.into_iter().collect())
}
