# Homework 2
# I used loops because I find them easier to follow, hope that's ok
import numpy

def predict(X,theta):
	out = []
	for row in X:
		s = 0
		for j in range(len(theta)):
			s += row[j]*theta[j]
		out.append(s)
	return numpy.array(out)

def compute_cost(X,y,theta):
	h = predict(X,theta)
	J = 0
	for i in range(len(y)):
		J = J + (h[i]-y[i])**2
	return J/2/len(y)

def zero_one_loss(y,y_hat):
	wrong = 0
	for a,b in zip(y,y_hat):
		if a != b:
			wrong += 1
	return wrong/len(y)

def absolute_loss(y,y_hat):
	return sum(abs(a-b) for a,b in zip(y,y_hat))/len(y)

def squared_loss(y,y_hat):
	return sum((a-b)**2 for a,b in zip(y,y_hat))/len(y)

def cost_surface(x,y,intercepts,slopes):
	J = numpy.zeros((len(intercepts),len(slopes)))
	for i in range(len(intercepts)):
		for j in range(len(slopes)):
			J[i][j] = squared_loss(y, intercepts[i]+slopes[j]*x)/2
	return J

print("testing...")
print(squared_loss([1,2,3],[1,2,5]))   # should be 1.33
