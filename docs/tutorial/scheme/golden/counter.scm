; A closure over a variable that is set, followed through the passes that deal with it.
; scheme: run
; scheme: opt -p speed --stop-after to-flat --dump-after rename-variables,box-assigned,find-free,lift-code
(let ((make (lambda (n) (lambda () (set! n (+ n 1)) n))))
  (let ((next (make 10)))
    (next)
    (if (pair? next) 0 (next))))
