// Prints the nanoseconds that one goroutine takes to start and join, in fib(30) with no cutoff.
package main

import (
	"fmt"
	"time"
)

func fib(n int) int {
	if n < 2 {
		return n
	}
	left := make(chan int, 1)
	go func() { left <- fib(n - 1) }()
	return fib(n-2) + <-left
}

func main() {
	const goroutines = 1346268
	const rounds = 3
	fib(27)
	start := time.Now()
	for i := 0; i < rounds; i++ {
		if fib(30) != 832040 {
			panic("wrong result")
		}
	}
	fmt.Println(float64(time.Since(start).Nanoseconds()) / goroutines / rounds)
}
