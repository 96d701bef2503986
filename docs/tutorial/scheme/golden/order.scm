; The passes, in the order planned, and what the two optional ones on calls say.
; scheme: plan -p speed --emit ir
; scheme: opt -p speed --stop-after call-known --remarks
((lambda (x) (let ((f (lambda () x))) (f))) 1)
