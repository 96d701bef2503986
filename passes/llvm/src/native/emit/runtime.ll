; What generated code may call. `filo-runtime` defines these.

declare i32 @filo_rt_start(i32, ptr, ptr, ptr) nounwind
declare void @filo_rt_trap(ptr nocapture, i64) cold noreturn #0
declare void @filo_rt_report(ptr, ptr, i64) cold nounwind

; Running out of memory ends a program, but no order of passes promises where.
declare noalias nonnull ptr @filo_rt_alloc(i64) nounwind willreturn memory(inaccessiblemem: readwrite) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="filo"
declare void @filo_rt_free(ptr allocptr nocapture) nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite) allockind("free") "alloc-family"="filo"

declare void @filo_rt_flush() #0
declare void @filo_rt_print_text(ptr nocapture, i64) #0
declare void @filo_rt_print_signed(i64) #0
declare void @filo_rt_print_unsigned(i64) #0
declare void @filo_rt_print_bool(i64) #0
declare void @filo_rt_print_char(i64) #0
declare void @filo_rt_print_f32(float) #0
declare void @filo_rt_print_f64(double) #0
declare void @filo_rt_print_bril_float(double) #0

attributes #0 = { nounwind memory(argmem: read, inaccessiblemem: readwrite) }

; Nothing calls these. A function that writes none of the program's memory gets the attributes of
; one. If it may print, trap or never end, it is said to write hidden memory, as the quick code
; generator drops an unused call that writes nothing, whether or not it returns.

declare void @model.pure() willreturn memory(none)
declare void @model.reads() willreturn memory(read)
declare void @model.noticed() memory(inaccessiblemem: readwrite)
declare void @model.reads.noticed() memory(read, inaccessiblemem: readwrite)
