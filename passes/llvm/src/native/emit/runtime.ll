; What generated code may call. `filo-runtime` defines these.

declare i32 @filo_rt_start(i32, ptr, ptr, ptr) nounwind
declare void @filo_rt_trap(ptr, i64) cold noreturn nounwind
declare void @filo_rt_report(ptr, ptr, i64) cold nounwind

declare noalias nonnull ptr @filo_rt_alloc(i64) nounwind willreturn memory(inaccessiblemem: readwrite) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="filo"
declare void @filo_rt_free(ptr allocptr nocapture) nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite) allockind("free") "alloc-family"="filo"

declare void @filo_rt_flush() #0
declare void @filo_rt_print_text(ptr, i64) #0
declare void @filo_rt_print_signed(i64) #0
declare void @filo_rt_print_unsigned(i64) #0
declare void @filo_rt_print_bool(i64) #0
declare void @filo_rt_print_char(i64) #0
declare void @filo_rt_print_f32(float) #0
declare void @filo_rt_print_f64(double) #0
declare void @filo_rt_print_bril_float(double) #0

attributes #0 = { nounwind memory(argmem: read, inaccessiblemem: readwrite) }
