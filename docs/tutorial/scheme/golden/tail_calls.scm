; Forty million tail calls, through closures and with many arguments, would fill any stack.
; scheme: run --lane direct -p debug
; scheme: run --lane direct -p speed
(letrec ((even (lambda (n) (if (zero? n) #t (odd (- n 1) 1 2 3 4 5 6 7))))
         (odd (lambda (n a b c d e f g) (if (zero? n) #f ((car box) (- n a)))))
         (box (cons #f '())))
  (set-car! box even)
  (even 40000000))
