// green ROW: prints the figure of one row.
package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"sync"
	"time"
)

func expect(actual, expected int) {
	if actual != expected {
		panic("wrong result")
	}
}

// The nanoseconds of one round, once it is warm.
func timeWarm(round func()) float64 {
	round()
	start := time.Now()
	rounds := 0
	for ; rounds < 3 || time.Since(start) < 600*time.Millisecond; rounds++ {
		round()
	}
	return float64(time.Since(start).Nanoseconds()) / float64(rounds)
}

func fib(n int) int {
	if n < 2 {
		return n
	}
	left := make(chan int, 1)
	go func() { left <- fib(n - 1) }()
	return fib(n-2) + <-left
}

func skynet(result chan int, first, size int) {
	if size == 1 {
		result <- first
		return
	}
	parts := make(chan int, 10)
	for i := 0; i < 10; i++ {
		go skynet(parts, first+i*size/10, size/10)
	}
	sum := 0
	for i := 0; i < 10; i++ {
		sum += <-parts
	}
	result <- sum
}

func together(count int, work func()) {
	var group sync.WaitGroup
	group.Add(count)
	for i := 0; i < count; i++ {
		go func() { work(); group.Done() }()
	}
	group.Wait()
}

func pingPong(count int) int {
	there, back := make(chan int), make(chan int)
	go func() {
		for n := range there {
			back <- n
		}
	}()
	sum := 0
	for i := 1; i <= count; i++ {
		there <- i
		sum += <-back
	}
	close(there)
	return sum
}

// Resident memory and page tables.
func kibibytes() (total float64) {
	status, _ := os.ReadFile("/proc/self/status")
	for _, line := range regexp.MustCompile(`(?:VmRSS|VmPTE):\s*(\d+)`).FindAllSubmatch(status, -1) {
		size, _ := strconv.ParseFloat(string(line[1]), 64)
		total += size
	}
	return
}

func sleepers(count int) float64 {
	before := kibibytes()
	var asleep sync.WaitGroup
	asleep.Add(count)
	for i := 0; i < count; i++ {
		go func() { asleep.Done(); time.Sleep(time.Hour) }()
	}
	asleep.Wait()
	return (kibibytes() - before) / float64(count)
}

func main() {
	const count = 100000
	yielders := 4 * runtime.GOMAXPROCS(0)
	yieldOften := func() {
		for i := 0; i < count; i++ {
			runtime.Gosched()
		}
	}
	switch os.Args[1] {
	case "fib":
		fmt.Println(timeWarm(func() { expect(fib(30), 832040) }) / 1346268)
	case "yield":
		fmt.Println(timeWarm(func() { together(yielders, yieldOften) }) / float64(yielders*count))
	case "ping-pong":
		fmt.Println(timeWarm(func() { expect(pingPong(count), count*(count+1)/2) }) / count)
	case "skynet":
		fmt.Println(timeWarm(func() {
			result := make(chan int, 1)
			skynet(result, 0, 1000000)
			expect(<-result, 499999500000)
		}) / 1e6)
	case "sleepers":
		fmt.Println(sleepers(1000000))
	}
}
