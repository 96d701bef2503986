; Procedures stay recursive, a constant is bound at once, and the rest are set.
; scheme: run
; scheme: opt --stop-after purify-letrec
(letrec ((f (lambda () (+ one two)))
         (one 1)
         (two (add1 1))
         (g (lambda () 0)))
  (set! g f)
  (g))
