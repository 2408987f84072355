//! The tests by which writing leaves out a field that has its default value.

use super::FaultKind;

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub fn is<const DEFAULT: u64>(value: &(impl Copy + Into<u64>)) -> bool {
    (*value).into() == DEFAULT
}

pub fn is_true(value: &bool) -> bool {
    *value
}

pub fn is_all(apply_to: &str) -> bool {
    apply_to == "all"
}

pub fn is_usual_faults(kinds: &[FaultKind]) -> bool {
    kinds == FaultKind::usual()
}
