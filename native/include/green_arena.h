/* The interface of green-arena's native tasks, for C99 and C++. A library needs nothing but this file:
 *
 *   static void add(ga_task* self, const ga_value* args) {
 *     ga_return(self, ga_number(args[0].as.number + args[1].as.number));
 *   }
 *   GA_TASKS({"add", add, "number, number"})
 *
 * Each call that takes `self` is for that task alone, while it runs. Apart from ga_id, ga_cancelled and
 * ga_return of a number, any of them may come back on another thread: hold no lock across one, and keep
 * no pointer to errno or another thread-local variable. */

#ifndef GREEN_ARENA_H
#define GREEN_ARENA_H

/* NOLINTBEGIN: this is C. */

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#define GA_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define GA_EXPORT __attribute__((visibility("default")))
#endif
#define GA_CHECKED static inline __attribute__((warn_unused_result))

#define GA_VERSION 1
#define GA_MOST_ARGUMENTS 16

typedef enum ga_status {
  GA_OK,
  GA_CLOSED,    /* The channel is closed. */
  GA_CANCELLED, /* This task, or the one that it waited for, was cancelled. */
  GA_FAILED,    /* The other side has failed. */
  GA_UNKNOWN,   /* No child of this task has that id, or it has been collected. */
  GA_ABORTED    /* A limit was reached, or a call was wrong. This task fails with that, whatever it returns. */
} ga_status;

/* Each is named as in a list of parameters. */
typedef enum ga_type {
  GA_UNDEFINED,
  GA_NUMBER,
  GA_BIGINT,
  GA_STRING,
  GA_CHANNEL,
  GA_INT8_ARRAY,
  GA_UINT8_ARRAY,
  GA_UINT8_CLAMPED_ARRAY,
  GA_INT16_ARRAY,
  GA_UINT16_ARRAY,
  GA_INT32_ARRAY,
  GA_UINT32_ARRAY,
  GA_FLOAT32_ARRAY,
  GA_FLOAT64_ARRAY,
  GA_BIGINT64_ARRAY,
  GA_BIGUINT64_ARRAY
} ga_type;

typedef struct ga_value {
  ga_type type;
  union {
    double number;
    int64_t bigint;
    /* UTF-8. One that the task receives also ends in a zero byte. */
    struct {
      const char* data;
      size_t length;
    } string;
    /* Shared memory, in place. `length` counts elements. Narrow those two to pass on a part. */
    struct {
      void* data;
      size_t length;
      void* owner;
    } array;
    void* channel;
  } as;
} ga_value;

typedef struct ga_task ga_task;
typedef void (*ga_function)(ga_task* self, const ga_value* args);

typedef struct ga_calls {
  void (*set_result)(ga_task*, const ga_value*);
  void (*fail)(ga_task*, const char*);
  uint64_t (*spawn)(ga_task*, ga_function, const ga_value*, size_t);
  ga_status (*wait)(ga_task*, uint64_t, ga_value*);
  void (*forget)(ga_task*, uint64_t);
  ga_status (*sleep)(ga_task*, double);
  ga_status (*yield)(ga_task*);
  int (*cancelled)(ga_task*);
  void (*channel)(ga_task*, size_t, ga_value*);
  ga_status (*send)(ga_task*, const ga_value*, const ga_value*);
  ga_status (*recv)(ga_task*, const ga_value*, ga_value*);
  void (*close)(ga_task*, const ga_value*);
  void (*release)(ga_task*, const ga_value*);
} ga_calls;

struct ga_task {
  const ga_calls* calls;
  uint64_t id;
  ga_value result;
};

typedef struct ga_declaration {
  const char* name;
  ga_function function;
  /* TypeScript's names, such as "number, bigint, string, Channel, Float64Array". */
  const char* parameters;
} ga_declaration;

typedef struct ga_library {
  /* The first field in every version. */
  uint32_t version;
  uint32_t count;
  const ga_declaration* tasks;
} ga_library;

/* Once in a library, with a ga_declaration for each task. */
#define GA_TASKS(...)                                                                                               \
  static const ga_declaration ga_declarations[] = {__VA_ARGS__};                                                    \
  GA_EXPORT const ga_library green_arena_library = {GA_VERSION, sizeof ga_declarations / sizeof ga_declarations[0], \
                                                    ga_declarations};

static inline ga_value ga_number(double number) {
  ga_value value;
  value.type = GA_NUMBER;
  value.as.number = number;
  return value;
}

static inline ga_value ga_bigint(int64_t bigint) {
  ga_value value;
  value.type = GA_BIGINT;
  value.as.bigint = bigint;
  return value;
}

/* The text is copied by the call that the value is given to. */
static inline ga_value ga_string(const char* text) {
  ga_value value;
  value.type = GA_STRING;
  value.as.string.data = text;
  value.as.string.length = strlen(text);
  return value;
}

/* Sets the task's result. The function still has to return. */
static inline void ga_return(ga_task* self, ga_value value) {
  if (value.type == GA_NUMBER || value.type == GA_BIGINT) {
    self->result = value;
  } else {
    self->calls->set_result(self, &value);
  }
}

/* Makes the task fail with an Error. The function still has to return. */
static inline void ga_fail(ga_task* self, const char* message) { self->calls->fail(self, message); }

static inline uint64_t ga_id(const ga_task* self) { return self->id; }

/* A cancelled task should return soon. Nothing forces it to. */
static inline int ga_cancelled(ga_task* self) { return self->calls->cancelled(self); }

/* Starts a child with a function of GA_TASKS, and gives its id. */
static inline uint64_t ga_spawn(ga_task* self, ga_function function, const ga_value* args, size_t count) {
  return self->calls->spawn(self, function, args, count);
}

/* Collects a child. After GA_FAILED, `result` is its message. `result` may be null. */
GA_CHECKED ga_status ga_wait(ga_task* self, uint64_t id, ga_value* result) {
  return self->calls->wait(self, id, result);
}

/* For a child that will not be waited for, whose result would otherwise be kept until this task ends. */
static inline void ga_forget(ga_task* self, uint64_t id) { self->calls->forget(self, id); }

static inline ga_status ga_sleep(ga_task* self, double milliseconds) { return self->calls->sleep(self, milliseconds); }

static inline ga_status ga_yield(ga_task* self) { return self->calls->yield(self); }

static inline ga_value ga_channel(ga_task* self, size_t capacity) {
  ga_value value;
  self->calls->channel(self, capacity, &value);
  return value;
}

GA_CHECKED ga_status ga_send(ga_task* self, ga_value channel, ga_value value) {
  return self->calls->send(self, &channel, &value);
}

/* A string from ga_recv or ga_wait lasts until the next of either. */
GA_CHECKED ga_status ga_recv(ga_task* self, ga_value channel, ga_value* value) {
  return self->calls->recv(self, &channel, value);
}

static inline void ga_close(ga_task* self, ga_value channel) { self->calls->close(self, &channel); }

/* A channel or array that the task has made or received lasts until this call, or the task's end. */
static inline void ga_release(ga_task* self, ga_value value) { self->calls->release(self, &value); }

#ifdef __cplusplus
}
#endif

/* NOLINTEND */

#endif
