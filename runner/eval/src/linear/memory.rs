//! Checked memory.
//!
//! An address is 26 bits of region, 6 of generation and 32 of offset, so adding to it needs no
//! check. A region's generation changes when it is freed, which makes old addresses stale. Each
//! byte has a bit that says whether it has been written. All slots share one region.

use std::ops::Range;

use filo_runtime::{OUT_OF_MEMORY, STACK_OVERFLOW, STACK_SIZE};

use super::code::Address;
use super::zeroed::Zeroed;

/// The message of a memory error.
pub type Checked<T = ()> = Result<T, &'static str>;

const OUT_OF_BOUNDS: &str = "access out of bounds";
const GENERATIONS: u32 = 1 << 6;
const MAX_REGIONS: usize = 1 << 25;
/// Up to this many, a region that has used all its generations is retired and not used again.
const MAX_RETIRED: usize = 1 << 20;
/// Region 0 is always empty, so that no small number is an address.
const SLOTS: usize = 1;

pub struct Memory {
    regions: Vec<Region>,
    vacant: Vec<usize>,
    retired: usize,
    slots_in_use: u64,
    /// Holds what is being moved.
    buffer: Vec<u8>,
}

#[derive(Default)]
struct Region {
    bytes: Zeroed,
    written: Zeroed,
    /// The upper half of its addresses.
    key: u32,
    /// The instruction that allocated it, while it is a live heap block.
    origin: Option<Address>,
}

impl Memory {
    pub fn new(has_slots: bool) -> Checked<Self> {
        let slots =
            Region::new(if has_slots { STACK_SIZE } else { 0 }, SLOTS as u32 * GENERATIONS)?;
        let regions = vec![Region::default(), slots];
        Ok(Self { regions, vacant: Vec::new(), retired: 0, slots_in_use: 0, buffer: Vec::new() })
    }

    pub fn alloc(&mut self, count: i64, size: u64, origin: Address) -> Checked<u64> {
        if count <= 0 {
            return Err("the size of an allocation must be positive");
        }
        let bytes = size.checked_mul(count as u64).and_then(|bytes| u32::try_from(bytes).ok());
        let index = self.vacant.pop().unwrap_or(self.regions.len());
        if index == self.regions.len() && index < MAX_REGIONS {
            self.regions.push(Region { key: index as u32 * GENERATIONS, ..Region::default() });
        }
        let (bytes, region) = bytes.zip(self.regions.get_mut(index)).ok_or(OUT_OF_MEMORY)?;
        *region = Region { origin: Some(origin), ..Region::new(bytes as usize, region.key)? };
        filo_runtime::prefer_huge_pages(region.bytes.as_mut_ptr().cast(), bytes as usize);
        Ok(u64::from(region.key) << 32)
    }

    pub fn free(&mut self, address: u64) -> Checked {
        if address as u32 != 0 {
            return Err("`free` of a pointer that is not the start of its allocation");
        }
        let region = self.region(address).ok().filter(|region| region.origin.is_some());
        let region = region.ok_or("`free` of memory that is not allocated")?;
        let (index, generation) = (region.key / GENERATIONS, (region.key + 1) % GENERATIONS);
        let is_retired = generation == 0 && self.retired < MAX_RETIRED;
        let key = if is_retired { 0 } else { index * GENERATIONS + generation };
        self.regions[index as usize] = Region { key, ..Region::default() };
        match is_retired {
            true => self.retired += 1,
            false => self.vacant.push(index as usize),
        }
        Ok(())
    }

    /// The instruction that allocated a block that is still live, if there is one.
    pub fn leak(&self) -> Option<Address> {
        self.regions.iter().find_map(|region| region.origin)
    }

    /// Unwritten room for the slots of one call. `size` is a multiple of eight.
    pub fn reserve(&mut self, size: u64) -> Checked<u64> {
        let (start, end) = (self.slots_in_use, self.slots_in_use.saturating_add(size));
        let region = &mut self.regions[SLOTS];
        region.written.get_mut(start as usize / 8..end as usize / 8).ok_or(STACK_OVERFLOW)?.fill(0);
        self.slots_in_use = end;
        Ok(u64::from(region.key) << 32 | start)
    }

    pub fn release(&mut self, base: u64) {
        self.slots_in_use = (base as u32).into();
    }

    /// Reads a scalar of 1, 2, 4 or 8 bytes.
    #[inline(always)]
    pub fn load(&mut self, address: u64, size: usize) -> Checked<u64> {
        let (bytes, written, mask) = self.scalar(address, size)?;
        if *written & mask != mask {
            return Err("`load` of memory that has not been written");
        }
        let mut word = [0; 8];
        word[..size].copy_from_slice(bytes);
        Ok(u64::from_le_bytes(word))
    }

    /// Writes a scalar of 1, 2, 4 or 8 bytes.
    #[inline(always)]
    pub fn store(&mut self, address: u64, size: usize, bits: u64) -> Checked {
        let (bytes, written, mask) = self.scalar(address, size)?;
        bytes.copy_from_slice(&bits.to_le_bytes()[..size]);
        *written |= mask;
        Ok(())
    }

    /// Reads a struct or array. Its padding is never written, so that is not checked.
    pub fn load_bytes(&mut self, address: u64, into: &mut [u8]) -> Checked {
        let (region, range) = self.range(address, into.len())?;
        into.copy_from_slice(&region.bytes[range]);
        Ok(())
    }

    pub fn store_bytes(&mut self, address: u64, bytes: &[u8]) -> Checked {
        let (region, range) = self.range(address, bytes.len())?;
        region.bytes[range.clone()].copy_from_slice(bytes);
        range.for_each(|at| region.mark(at, true));
        Ok(())
    }

    /// Copies bytes, and whether each has been written.
    pub fn copy(&mut self, to: u64, from: u64, size: usize) -> Checked {
        let mut buffer = std::mem::take(&mut self.buffer);
        let by_words = (to | from | size as u64).is_multiple_of(8);
        let (source, range) = self.range(from, size)?;
        buffer.clear();
        buffer.extend(&source.bytes[range.clone()]);
        match by_words {
            true => buffer.extend(&source.written[range.start / 8..range.end / 8]),
            false => buffer.extend(range.map(|at| source.written[at / 8] >> (at % 8) & 1)),
        }
        let ((target, range), (bytes, written)) = (self.range(to, size)?, buffer.split_at(size));
        target.bytes[range.clone()].copy_from_slice(bytes);
        match by_words {
            true => target.written[range.start / 8..range.end / 8].copy_from_slice(written),
            false => range.zip(written).for_each(|(at, &bit)| target.mark(at, bit == 1)),
        }
        self.buffer = buffer;
        Ok(())
    }

    /// A scalar's bytes, and where in which byte the bits are that say if they have been written.
    #[inline(always)]
    fn scalar(&mut self, address: u64, size: usize) -> Checked<(&mut [u8], &mut u8, u8)> {
        let (region, range) = self.range(address, size)?;
        if range.start & (size - 1) != 0 {
            return Err("access through a misaligned pointer");
        }
        let mask = (u8::MAX >> (8 - size)) << (range.start % 8);
        Ok((&mut region.bytes[range.clone()], &mut region.written[range.start / 8], mask))
    }

    #[inline(always)]
    fn range(&mut self, address: u64, size: usize) -> Checked<(&mut Region, Range<usize>)> {
        let (region, start) = (self.region(address)?, address as u32 as usize);
        if start + size > region.bytes.len() {
            Err(OUT_OF_BOUNDS)
        } else {
            Ok((region, start..start + size))
        }
    }

    #[inline(always)]
    fn region(&mut self, address: u64) -> Checked<&mut Region> {
        let key = (address >> 32) as u32;
        match self.regions.get_mut((key / GENERATIONS) as usize) {
            Some(region) if region.key == key => Ok(region),
            // A negative offset borrows from the key.
            Some(_) if address as i32 >= 0 => Err("access to memory that has been freed"),
            _ => Err(OUT_OF_BOUNDS),
        }
    }
}

impl Region {
    fn new(size: usize, key: u32) -> Checked<Self> {
        let (bytes, written) =
            Zeroed::new(size).zip(Zeroed::new(size.div_ceil(8))).ok_or(OUT_OF_MEMORY)?;
        Ok(Self { bytes, written, key, origin: None })
    }

    fn mark(&mut self, at: usize, written: bool) {
        let byte = &mut self.written[at / 8];
        *byte = *byte & !(1 << (at % 8)) | u8::from(written) << (at % 8);
    }
}
