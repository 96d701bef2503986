
; What a module needs to be called from Rust. The runtime's `host.rs` is the other half.

declare ptr @filo_rt_landing() nounwind
declare void @filo_rt_overflow() cold noreturn nounwind
declare i32 @_setjmp(ptr) returns_twice nounwind

; Returns when the thunk does, or when it traps.
define void @filo_try(ptr %thunk, ptr %words) nounwind {
  %landing = call ptr @filo_rt_landing()
  %jumped = call i32 @_setjmp(ptr %landing) returns_twice
  %first = icmp eq i32 %jumped, 0
  br i1 %first, label %run, label %done
run:
  call void %thunk(ptr %words)
  br label %done
done:
  ret void
}

define internal void @filo_check_stack(i64 %mask, i64 %reserve) alwaysinline nounwind {
  %top = call ptr @llvm.stacksave.p0()
  %address = ptrtoint ptr %top to i64
  %left = and i64 %address, %mask
  %short = icmp ult i64 %left, %reserve
  br i1 %short, label %overflow, label %fine
overflow:
  call void @filo_rt_overflow()
  unreachable
fine:
  ret void
}
