; A trap names its place in both lanes.
; scheme: run --lane eval
; scheme: run --lane direct
(let ((second (lambda (list) (car (cdr list)))))
  (second '(1)))
