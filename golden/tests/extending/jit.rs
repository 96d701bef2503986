//! Calling compiled functions from Rust.

use std::any::Any;
use std::io::{self, Write};

use filo_backend::Jit;
use filo_ir::{SourceMap, read_dump};
use filo_llvm::{Llvm, Module};
use filo_pass::Representation;

use crate::Case;

const LIBRARY: &str = "
@area(w: f64, h: f64) -> f64 export area {
.entry:
  a: f64 = fmul w, h
  return a
}
@share(n: i64, among: i64) -> i64 export share {
.entry:
  write n
  call-runtime @say among
  each: i64 = div n, among
  return each
}
@narrow(a: i8, b: bool, c: char, d: f32) -> i8 export narrow {
.entry:
  print a, b, c
  write d
  e: i8 = neg a
  return e
}
@depth(n: i64) -> i64 export depth {
.entry:
  zero: i64 = const 0
  done: bool = eq n, zero
  branch done, .end, .deeper
.end:
  return zero
.deeper:
  one: i64 = const 1
  less: i64 = sub n, one
  below: i64 = call @depth less
  here: i64 = call-runtime @mix below, n
  return here
}
@count(n: i64) export count {
.entry:
  zero: i64 = const 0
  more: bool = gt n, zero
  branch more, .again, .end
.again:
  write-text \"0123456789\"
  one: i64 = const 1
  less: i64 = sub n, one
  tail call @count less
.end:
  return
}
@hoard(n: i64) -> u64 export hoard {
.entry:
  p: *i64 = alloc n
  a: u64 = bitcast p
  return a
}
@fmod(a: f64, b: f64) -> f64 export fmod {
.entry:
  c: f64 = frem b, a
  return c
}
";

/// The library under each pipeline, by way of a dump.
fn jits() -> [Jit; 2] {
    ["debug", "speed"].map(|pipeline| {
        let llvm = Case::new("Ssa", LIBRARY).output("opt", &["-p", pipeline, "--emit", "llvm"]);
        let sources = SourceMap::default();
        let dump = sources.add("test.ir", format!("stage Llvm\n{llvm}"));
        let (_, ir) = read_dump(&dump, &sources, &[Llvm::stage()]).expect("it reads back");
        let module: &Module = (&*ir as &dyn Any).downcast_ref().expect("it is of that stage");
        Jit::new(module).expect("it links")
    })
}

#[test]
fn values_go_in_and_come_out() {
    for jit in jits() {
        assert_eq!(jit.function::<(f64, f64), f64>("area").unwrap().call((1.5, 4.0)), Ok(6.0));
        let mut out = Vec::new();
        let narrow = jit.function::<(i8, bool, char, f32), i8>("narrow").unwrap();
        assert_eq!(narrow.call_with_output((5, true, 'é', 0.1), &mut out), Ok(-5));
        assert_eq!(out, "5 true é\n0.1".as_bytes());
        // The C library's `fmod` is still the one that `frem` calls.
        assert_eq!(jit.function::<(f64, f64), f64>("fmod").unwrap().call((4.0, 7.0)), Ok(3.0));
    }
}

#[test]
fn a_wrong_name_or_signature_is_refused() {
    let [jit, _] = jits();
    let error = jit.function::<(), ()>("aera").err().unwrap();
    assert_eq!(error.message, "the program exports no function `aera`");
    assert_eq!(error.helps, ["did you mean `area`?"]);
    let error = jit.function::<(u64, i64), i64>("share").err().unwrap();
    assert_eq!(error.message, "`share` is a `fn(i64, i64) -> i64`, not a `fn(u64, i64) -> i64`");
}

#[test]
fn a_trap_comes_back_with_what_was_printed_and_the_next_call_works() {
    for jit in jits() {
        let share = jit.function::<(i64, i64), i64>("share").unwrap();
        let mut out = Vec::new();
        let mut call =
            |among| share.call_with_output((6, among), &mut out).map_err(|trap| trap.message);
        assert_eq!(call(0), Err("division by zero at test.ir:12:3".into()));
        assert_eq!(call(13), Err("`say` panicked: 13 is unlucky at test.ir:11:3".into()));
        assert_eq!(call(3), Ok(2));
        assert_eq!(out, b"6<0>6<13>6<3>");
    }
}

#[test]
fn running_out_of_stack_or_memory_is_a_trap() {
    for jit in jits() {
        let depth = jit.function::<(i64,), i64>("depth").unwrap();
        assert_eq!(depth.call((-1,)).unwrap_err().message, "stack overflow");
        let expected = (1..=1_000_000).fold(0, crate::runtime::mix);
        assert_eq!(depth.call((1_000_000,)), Ok(expected));
        let hoard = jit.function::<(i64,), u64>("hoard").unwrap();
        assert_eq!(hoard.call((1 << 60,)).unwrap_err().message, "out of memory");
    }
}

#[test]
fn threads_keep_their_output_apart() {
    let [_, jit] = jits();
    let count = jit.function::<(i64,), ()>("count").unwrap();
    std::thread::scope(|scope| {
        for times in [20_000, 30_000, 1] {
            scope.spawn(move || {
                let mut out = Vec::new();
                assert_eq!(count.call_with_output((times,), &mut out), Ok(()));
                assert!(out == "0123456789".repeat(times as usize).as_bytes());
            });
        }
    });
}

#[test]
fn a_writer_may_fail_or_call_back_in() {
    struct Writer<F>(F);

    impl<F: FnMut() -> io::Result<()>> Write for Writer<F> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0().map(|()| bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let [_, jit] = jits();
    let count = jit.function::<(i64,), ()>("count").unwrap();
    let share = jit.function::<(i64, i64), i64>("share").unwrap();
    let mut failing = Writer(|| {
        share.call_with_output((1, 0), &mut io::sink()).map(drop).map_err(io::Error::other)
    });
    for times in [1, i64::MAX] {
        let trap = count.call_with_output((times,), &mut failing).unwrap_err();
        assert_eq!(trap.message, "cannot write the output: division by zero at test.ir:12:3");
    }
}
