// A part of the other models: Loan of native/client/loan.cc, with its checks as assertions.
//
// The model that includes it defines LOANS, and supplies ring(l) for the borrower's doorbell, and park(l) and
// unpark(l) for the engine. A loan is an index, which also stands for its carrier and its token.

mtype = { Ready, Lent, ParkAsked, Parking, Parked, Returned };

mtype loan[LOANS];
bool loanMutex[LOANS];
bool loanChanged[LOANS];
// Crew::carriers.
byte carriers;

bool returnedStaysReturned = true, onlyLentIsParked = true, onlyParkedIsResumed = true;

#define wantsSlot(state) (state == Ready || state == Lent)

// Loan::moveTo is two steps: the count changes before the state, and both are read without the mutex.
inline countAs(l, next) {
  check(returnedStaysReturned, loan[l] != Returned);
  carriers = carriers + wantsSlot(next) - wantsSlot(loan[l])
}

inline storeAndUnlock(l, next) { atomic { loan[l] = next; unlock(loanMutex[l]) } }

// No other thread knows the loan yet.
inline makeReady(l) { atomic { countAs(l, Ready); loan[l] = Ready } }

inline askToPark(l) {
  atomic { lock(loanMutex[l]); check(onlyLentIsParked, loan[l] == Lent); countAs(l, ParkAsked) };
  storeAndUnlock(l, ParkAsked)
}

inline parkLoan(l) {
  askToPark(l);
  notify(loanChanged[l])
}

// Takes the mutex, for the branch that the state then selects.
#define lockedIf(l, condition) !loanMutex[l] && (condition) -> loanMutex[l] = true

inline resumeLoan(l) {
  if
  :: atomic { lockedIf(l, loan[l] == ParkAsked); countAs(l, Lent) };
     loan[l] = Lent;
#ifndef NO_RING_ON_EARLY_RESUME
     ring(l);
#endif
     unlock(loanMutex[l])
  :: atomic { lockedIf(l, loan[l] == Parking); countAs(l, Ready) };
#ifdef NO_WAIT_FOR_TOKEN
     unpark(l);
#endif
     storeAndUnlock(l, Ready)
  :: atomic {
       lockedIf(l, loan[l] != ParkAsked && loan[l] != Parking);
       check(onlyParkedIsResumed, loan[l] == Parked);
       countAs(l, Ready)
     };
     loan[l] = Ready;
     unpark(l);
     unlock(loanMutex[l])
  fi
}

inline giveBack(l) {
  if
  :: atomic { lockedIf(l, loan[l] == Parked); loan[l] = Returned };
#ifndef NO_UNPARK_ON_RETURN
     unpark(l);
#endif
     unlock(loanMutex[l])
  :: atomic { lockedIf(l, loan[l] != Parked); countAs(l, Returned) };
     storeAndUnlock(l, Returned)
  fi;
  notify(loanChanged[l])
}

inline onLoanParked(l) {
  if
  :: atomic { lockedIf(l, loan[l] == Parking); storeAndUnlock(l, Parked) }
  :: atomic { lockedIf(l, loan[l] != Parking) };
#ifndef NO_UNPARK_WHEN_WANTED
     unpark(l);
#endif
     unlock(loanMutex[l])
  fi
}

// Loan::run, with Loan::lend inside.
inline runLoan(l) {
  do
  :: !loanMutex[l] && loan[l] == Returned -> break
  :: atomic { lockedIf(l, loan[l] != Returned); countAs(l, Lent) };
     storeAndUnlock(l, Lent);
     ring(l);
     do
     :: atomic { !loanMutex[l] && loan[l] == Lent -> loanChanged[l] = true }; !loanChanged[l]
     :: atomic { lockedIf(l, loan[l] != Lent) }; break
     od;
     if
     :: atomic { loan[l] == Returned -> unlock(loanMutex[l]) }; break
     :: atomic { loan[l] != Returned -> countAs(l, Parking); storeAndUnlock(l, Parking) }
     fi;
     park(l)
  od
}
