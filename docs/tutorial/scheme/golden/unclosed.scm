; scheme: check
(let ([x (+ 1 2)))
  x)
