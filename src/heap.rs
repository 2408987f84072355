//! The allocator of both wasm modules.
//!
//! Each `memory.grow` can set off a JavaScript garbage collection. Growing a page at a time, as allocators do,
//! took four fifths of the time to queue a million messages. So whenever memory has grown, it grows some more.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::arch::wasm32::memory_size;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use talc::wasm::{WasmDynamicTalc, new_wasm_dynamic_allocator};

/// For each 64 KiB page in use, so a sixteenth.
const SPARE_BYTES_PER_PAGE: usize = 4096;

struct Heap(WasmDynamicTalc);

#[global_allocator]
static HEAP: Heap = Heap(new_wasm_dynamic_allocator());

static BYTES_IN_USE: AtomicUsize = AtomicUsize::new(0);

/// What has been allocated and not freed. The memory itself never shrinks.
#[cfg(feature = "sdk")]
pub fn bytes_in_use() -> u64 {
    BYTES_IN_USE.load(Relaxed) as u64
}

impl Heap {
    #[cold]
    fn make_room(&self) {
        let Ok(spare) = Layout::from_size_align(memory_size::<0>() * SPARE_BYTES_PER_PAGE, 1) else { return };
        // SAFETY: the size is not zero, and the block is freed with the layout it was allocated with.
        unsafe {
            let block = self.0.alloc(spare);
            if !block.is_null() {
                self.0.dealloc(block, spare);
            }
        }
    }
}

// SAFETY: each method hands its arguments, and so its caller's promises, to talc unchanged.
unsafe impl GlobalAlloc for Heap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES_IN_USE.fetch_add(layout.size(), Relaxed);
        let pages = memory_size::<0>();
        let block = unsafe { self.0.alloc(layout) };
        if memory_size::<0>() != pages {
            self.make_room();
        }
        block
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        BYTES_IN_USE.fetch_sub(layout.size(), Relaxed);
        unsafe { self.0.dealloc(block, layout) }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        BYTES_IN_USE.fetch_add(new_size.wrapping_sub(layout.size()), Relaxed);
        unsafe { self.0.realloc(block, layout, new_size) }
    }
}
