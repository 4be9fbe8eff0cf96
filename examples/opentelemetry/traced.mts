// Carries the active OpenTelemetry span into tasks. Every thread loads this module, and so has a tracer.
import { context, propagation, trace } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import { BasicTracerProvider, type ReadableSpan, type SpanProcessor } from '@opentelemetry/sdk-trace-base';
import { TaskLocal } from 'green-arena';
import { threadId } from 'node:worker_threads';

/** In the place of an exporter. */
const printer: SpanProcessor = {
  onStart: () => undefined,
  onEnd(span: ReadableSpan): void {
    const { traceId, spanId } = span.spanContext();
    const parent = span.parentSpanContext?.spanId;
    console.log(JSON.stringify({ name: span.name, threadId, traceId, spanId, parent }));
  },
  forceFlush: () => Promise.resolve(),
  shutdown: () => Promise.resolve(),
};

trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [printer] }));
context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
propagation.setGlobalPropagator(new W3CTraceContextPropagator());

/** A span cannot be copied, but the headers that stand for it can. */
const headers = new TaskLocal<Record<string, string>>('opentelemetry');

/** Runs `work` in a span, which becomes the parent of the spans in any task that it starts. */
export function inSpan<R>(name: string, work: () => R | Promise<R>): Promise<R> {
  const parent = propagation.extract(context.active(), headers.get() ?? {});
  return trace.getTracer('example').startActiveSpan(name, {}, parent, async (span) => {
    const carrier = {};
    propagation.inject(context.active(), carrier);
    try {
      return await headers.run(carrier, work);
    } finally {
      span.end();
    }
  });
}
